//! XML as a stream of elements, for ELAN and CVAT.

use std::{borrow::Cow, str::FromStr};

use fallscope_core::limits;
use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{LabelError, file::File};
use crate::table::excerpt;

pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    pub line: usize,
}

/// A step through a document.
pub(super) enum Step<'s, 'a> {
    Open(&'s Element<'a>),
    /// With the trimmed text that stands after the element's last child.
    Close(&'s Element<'a>, &'s str),
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>, LabelError> {
        let found = self.tag.attributes().with_checks(false).find(|a| a.as_ref().map_or(true, |a| a.key.0 == name));
        let found = found.transpose().map_err(|error| self.error(error))?;
        found
            .map(|found| found.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.error(error)))
            .transpose()
    }

    pub fn required(&self, name: &str) -> Result<Cow<'_, str>, LabelError> {
        self.attribute(name)?.ok_or_else(|| self.error(format!("`{name}` is missing")))
    }

    /// An attribute's value or the element's text, as a number.
    pub fn number<T: FromStr>(&self, text: &str) -> Result<T, LabelError> {
        text.trim().parse().map_err(|_| self.error(format!("`{}` is not a whole number in range", excerpt(text))))
    }

    pub fn error(&self, problem: impl ToString) -> LabelError {
        LabelError::at(self.line, format!("in <{}>, {}", excerpt(self.name()), problem.to_string()))
    }
}

/// Whether the document's outermost element is `name`.
pub(super) fn has_root(file: &File, name: &str) -> bool {
    let head = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(16 << 10)]);
    let mut reader = Reader::from_str(&head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => return tag.local_name().into_inner() == name,
            Ok(Event::Eof | Event::Empty(_)) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// Calls `visit` with each step and the name of the element around it. Entities are never defined or fetched.
pub(super) fn walk(file: &File, mut visit: impl FnMut(&str, Step) -> Result<(), LabelError>) -> Result<(), LabelError> {
    let mut reader = Reader::from_str(file.text()?);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut text) = (Vec::<Element>::new(), String::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, file.bytes.len());
        line += memchr::memchr_iter(b'\n', &file.bytes[counted..position]).count();
        counted = position;
        let broken = |error: &dyn ToString| LabelError::at(line, format!("the XML is broken: {}", error.to_string()));
        match reader.read_event().map_err(|error| broken(&error))? {
            Event::Start(_) if open.len() == limits::NESTING => {
                return Err(LabelError::at(line, format!("elements are nested more than {} deep", limits::NESTING)));
            }
            Event::Start(tag) => {
                let element = Element { tag, line };
                visit(open.last().map_or("", Element::name), Step::Open(&element))?;
                open.push(element);
                text.clear();
            }
            Event::End(_) => {
                let element = open.pop().ok_or_else(|| broken(&"an element closes that never opened"))?;
                visit(open.last().map_or("", Element::name), Step::Close(&element, text.trim()))?;
                text.clear();
            }
            Event::Text(part) => text += &part,
            Event::CData(part) => text += &part,
            Event::GeneralRef(name) => text += &unescape(&format!("&{};", &*name)).map_err(|error| broken(&error))?,
            Event::Eof => return open.last().map_or(Ok(()), |element| Err(element.error("the file is cut short"))),
            _ => {}
        }
    }
}
