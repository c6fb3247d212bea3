//! Readers and writers of pose, label and checkpoint files.
