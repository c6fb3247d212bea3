//! The list in which the activity-map paper's authors keep their candidate poses: a line `frame N`, and below it one
//! line `x, y, z, state` for each joint.

use crate::{
    Error, Input, Result,
    table::{Preview, Row, Rows, key},
};

fn is_heading(row: &Row) -> bool {
    let text = key(&row.cells().collect::<String>());
    text.strip_prefix("frame").is_some_and(|number| number.parse::<u64>().is_ok())
}

/// Every joint of every pose, each of which must have this many. `None` if the file is no such list.
pub fn read(input: &Input, joints: usize) -> Result<Option<Vec<[f32; 3]>>> {
    let preview = Preview::of(&input.head(1 << 16)?);
    let is_joint = |row: &Row| row.width() >= 3 && (0..3).all(|column| matches!(row.number(column), Ok(Some(_))));
    let first = preview.find(|row| is_joint(row).then_some(()));
    let Some((first, ())) = first.filter(|(row, ())| preview.above(row).iter().any(is_heading)) else {
        return Ok(None);
    };

    let (mut rows, mut points, mut poses) = (Rows::starting_at(input.reader(), &first), Vec::new(), 1);
    loop {
        let row = rows.next_row()?;
        if let Some(row) = row.filter(|row| !is_heading(row)) {
            points.push([row.float(0)?, row.float(1)?, row.float(2)?]);
        } else if points.len() != poses * joints {
            let cause = format!("pose {} has {} joints, not {joints}", poses - 1, points.len() - (poses - 1) * joints);
            return Err(Error::new(cause).at(row.map_or("the end".into(), |row| format!("above line {}", row.line()))));
        } else if row.is_none() {
            return Ok(Some(points));
        } else {
            poses += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(text: &str) -> Result<Option<Vec<[f32; 3]>>> {
        read(&Input::from_bytes("poses.txt", text), 2)
    }

    #[test]
    fn poses_are_read_and_a_short_one_is_named() {
        let pose = "1.5, 2, 3, 2.0\r\n4, 5, -6, 1.0\r\n";
        let expected = [[1.5, 2., 3.], [4., 5., -6.]].repeat(2);
        assert_eq!(of(&format!("frame 0\r\n{pose}\r\nframe 1\r\n{pose}")).unwrap(), Some(expected));
        let error = of(&format!("frame 0\n{pose}frame 1\n1, 2, 3, 2.0\n")).unwrap_err().to_string();
        assert!(error.contains("pose 1 has 1 joints, not 2"), "{error}");
        assert_eq!(of(&format!("frame,x,y,z\n{pose}")).unwrap(), None);
    }
}
