//! Takes the inputs in order, with each archive's files in its place.

use std::ops::ControlFlow;

use fallscope_formats::{Error, Input, Result};

use super::{
    Progress,
    ahead::{Ticket, tickets},
    recognise::{Content, Opened, Outcome, read},
};

/// Archives within archives.
const DEPTH: usize = 4;

struct Waiting {
    input: Result<Input>,
    /// Its share of the bytes that the user gave, so that the total never changes.
    weight: f64,
    /// The archives around it.
    depth: usize,
    ticket: Ticket,
}

/// Puts inputs that weigh this much together at the head of the queue, which is its end.
fn push(queue: &mut Vec<Waiting>, inputs: Vec<Result<Input>>, weight: f64, depth: usize) {
    let length = |input: &Result<Input>| input.as_ref().map_or(0.0, |input| input.len() as f64);
    let share = weight / inputs.iter().map(length).sum::<f64>().max(1.0);
    // The files of an inner archive share the outer one's stream, which cannot be at two places at once.
    let tickets = tickets(&inputs, depth <= 1);
    let waiting = |(input, ticket)| Waiting { weight: share * length(&input), input, depth, ticket };
    queue.extend(inputs.into_iter().zip(tickets).rev().map(waiting));
}

/// Reads every input, and everything in every archive. `None` if `report` says to stop.
pub(super) async fn read_all(
    inputs: Vec<Input>,
    mut report: impl AsyncFnMut(Progress) -> ControlFlow<()>,
) -> Option<Vec<Opened>> {
    let total: u64 = inputs.iter().map(Input::len).sum();
    let (mut queue, mut done, mut opened) = (Vec::new(), 0.0, Vec::new());
    push(&mut queue, inputs.into_iter().map(Ok).collect(), total as f64, 0);
    while let Some(Waiting { input, weight, depth, ticket }) = queue.pop() {
        let input = match input {
            Ok(input) => input,
            Err(error) => {
                opened.push(Opened::failed(error));
                continue;
            }
        };
        let mut at = async |position: u64| {
            let done = (done + weight * position as f64 / input.len().max(1) as f64) as u64;
            report(Progress { path: input.path.clone(), done, total }).await
        };
        at(0).await.continue_value()?;
        let outcome = match ticket.redeem() {
            Some(outcome) => outcome,
            None => read(&input, &mut at).await,
        };
        let content = match outcome {
            Ok(Outcome::Cancelled) => return None,
            Ok(Outcome::Unpacked(_)) if depth == DEPTH => {
                Err(Error::new(format!("archives are nested more than {DEPTH} deep")).remedy("unpack them first"))
            }
            Ok(Outcome::Unpacked(inner)) => {
                push(&mut queue, inner, weight, depth + 1);
                continue;
            }
            Ok(Outcome::Read(content)) => Ok(content),
            Err(error) => Err(error),
        };
        done += weight;
        let content = content.unwrap_or_else(|error| Content::Failed(error.in_file(&input.path)));
        opened.push(Opened::new(&input.path.clone(), vec![input], content));
    }
    Some(opened)
}
