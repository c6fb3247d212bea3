use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

/// The line, name and value of each row of a table with the columns `name` and `nose x`.
fn read(file: &[u8]) -> Result<Vec<(usize, String, Option<f64>)>, TableError> {
    let columns = |row: &Row| row.column(&["name"]).zip(row.column(&["nosex"]));
    let (header, (name, x)) = Preview::of(file).find(columns).expect("the header is found");
    let mut rows = Rows::below(file, &header);
    let mut found = Vec::new();
    while let Some(row) = rows.next_row()? {
        found.push((row.line(), row.name(name).to_owned(), row.number(x)?));
    }
    Ok(found)
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let cases: [(&str, &[u8], [usize; 2]); 12] = [
        ("clean", "name,nose_x\né,1.5\nb,-2\n".as_bytes(), [2, 3]),
        ("no last line end", "name,nose_x\né,1.5\nb,-2".as_bytes(), [2, 3]),
        ("CRLF and a mark", "\u{feff}name,nose_x\r\né,1.5\r\n\r\nb,-2\r\n".as_bytes(), [2, 4]),
        ("CR", "name,nose_x\ré,1.5\r\rb,-2\r".as_bytes(), [2, 4]),
        ("semicolons", "sep=;\nname;nose_x\né;1,5\nb;−2\n".as_bytes(), [3, 4]),
        ("tabs", "name\tnose_x\né\t1,5\nb\t-2\n".as_bytes(), [2, 3]),
        ("words and spaces", "Nose X , NAME\n 1.5, é \n-2e0, b\n".as_bytes(), [2, 3]),
        ("titles", "Trial 3, Monday\nRoom, first\n\nname;nose_x\né;1,5\nb;-2\n".as_bytes(), [5, 6]),
        ("filler", "name,nose_x,\n,,\né,1.5,\n  \n# checked\nb,-2,,\n,,\n".as_bytes(), [3, 6]),
        ("quotes", "name,nose_x,note\n\"é\",\"1,5\",\"x;\ny\"\nb,-2,z;\n".as_bytes(), [2, 4]),
        ("units and totals", "name,nose_x\n-,(px)\né,1.5\nb,-2\nTotal,-0.5\n\n".as_bytes(), [3, 4]),
        ("two files joined", "name,nose_x\né,1.5\nname,nose_x\nb,-2\n".as_bytes(), [2, 4]),
    ];
    for (case, file, [first, second]) in cases {
        assert_eq!(read(file), Ok(vec![(first, "é".into(), Some(1.5)), (second, "b".into(), Some(-2.0))]), "{case}");
    }
}

#[test]
fn a_row_that_spells_the_header_in_other_cells_is_no_repeat_of_it() {
    assert_eq!(read(b"name,nose_x\n\"name,nose_x\"\n"), Ok(vec![(2, "name,nose_x".into(), None)]));
}

#[test]
fn numbers_follow_the_files_decimal_mark() {
    for (rows, expected) in [
        ("a;3,300", Some(3.3)),
        ("a;3.300", Some(3.3)),
        ("a;1.234,5", Some(1234.5)),
        ("a;1\u{a0}234,5", Some(1234.5)),
        ("a;1,234.5", Some(1234.5)),
        ("a;1,5E+02", Some(150.0)),
        ("a;NaN", None),
        ("a;", None),
    ] {
        assert_eq!(read(format!("name;nose_x\n{rows}").as_bytes()).unwrap()[0].2, expected, "{rows}");
    }
}

#[test]
fn a_fault_names_its_line_and_cause() {
    let cases: [(&[u8], &str); 8] = [
        (b"name,nose_x\r\n\r\na,about 3\r\n", "line 3: column `nose_x` holds `about 3`; it should hold a number"),
        (b"name,nose_x\na,inf\n", "line 2: column `nose_x` holds `inf`"),
        (b"name,nose_x\na,1.2.3\n", "line 2: column `nose_x` holds `1.2.3`"),
        (b"name,nose_x\na,\"1,234\"\n", "no thousands separator"),
        (b"name;nose_x\na;0,5\nb;1.234\n", "line 3: column `nose_x` holds `1.234`"),
        (b"name,nose_x\na,1,5\n", "line 2: the row has 3 cells and the header 2"),
        (b"name,nose_x\n\"a,1\nb,2\n", "line 2: a quote (\") opens here"),
        (b"name,nose_x\ncaf\xe9,1\n", "line 2: the text is not UTF-8"),
    ];
    for (file, message) in cases {
        let error = read(file).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn whole_numbers_may_have_a_point_but_no_thousands_mark() {
    let preview = Preview::of(b"12;12.0;1.2e1;1.000;1,000;-1;1.5;;x");
    let whole: Vec<_> = (0..8).map(|column| preview.rows()[0].whole(column).ok()).collect();
    assert_eq!(whole, [Some(12), Some(12), Some(12), Some(1), None, None, None, None]);
    assert!(Preview::of(b"0;1.000").rows()[0].whole(1).is_err());
}

#[test]
fn rows_longer_than_the_buffers_keep_their_cells_and_lines() {
    let wide = format!("name,nose_x{}\r\n", ",more".repeat(3000));
    let file = wide + &format!("a,7{}\r\n", ",0.125".repeat(3000)).repeat(30);
    assert_eq!(read(file.as_bytes()), Ok((2..32).map(|line| (line, "a".into(), Some(7.0))).collect()));
}

#[test]
fn a_table_split_on_several_threads_keeps_its_order_and_lines() {
    // Quoted line ends, blank lines and both kinds of line end fall on every side of the blocks' edges.
    let (mut file, mut expected, mut line) = ("frame,x,note\r\n".to_owned(), Vec::new(), 2);
    for frame in 0..90_000_u32 {
        let (note, written, lines) = match frame % 7 {
            0 => ("a\n1,2,é", "\"a\n1,2,é\"\r\n", 2),
            1 => ("", "\r\n\r\n", 2),
            _ => ("é", "é\n", 1),
        };
        file += &format!("{frame},-{frame}.25,{written}");
        expected.push((line, u64::from(frame), -(frame as f32) - 0.25, note.to_owned()));
        line += lines;
    }
    let (header, _) = Preview::of(file.as_bytes()).find(|row| row.column(&["note"])).unwrap();
    let (mut rows, mut found) = (Rows::of_numbers(&crate::Input::from_bytes("a.csv", file), &header, true), Vec::new());
    while let Some(row) = rows.next_row().unwrap() {
        found.push((row.line(), row.whole(0).unwrap(), row.float(1).unwrap(), row.cell(2).to_owned()));
    }
    assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
    assert_eq!(found.len(), expected.len());
}

#[test]
fn names_stay_text_and_read_back_unchanged() {
    for (name, cell) in [
        ("walk", "walk"),
        ("-1", "-1"),
        ("'tis", "'tis"),
        ("=1+1", "'=1+1"),
        ("'=1", "''=1"),
        ("-2+3", "'-2+3"),
        ("@a,\"b\"", "\"'@a,\"\"b\"\"\""),
        ("a;=b", "\"a;=b\""),
    ] {
        assert_eq!(escape(name), cell);
        assert_eq!(read(format!("name,nose_x\n{cell},1\n").as_bytes()).unwrap()[0].1, name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_fast_reading_of_a_coordinate_agrees_with_the_exact_one(
        cells in vec("-?[0-9]{0,9}([.,][0-9]{0,20})?(e-2|x|é| )?|0[.,]0{0,12}[0-9]{1,14}", 1..20),
        decimal in select(&["0.5", "0,5"][..]),
    ) {
        let file = format!("{}\n{}\n", cells.join(";") + ";1", [decimal; 20].join(";"));
        let (first, ()) = Preview::of(file.as_bytes()).find(|row| (row.delimiter() == b';').then_some(())).unwrap();
        let mut rows = Rows::of_numbers(&crate::Input::from_bytes("a.csv", file), &first, false);
        let row = rows.next_row().unwrap().unwrap();
        for column in 0..=cells.len() + 1 {
            let exact = row.number(column).map(|number| number.map_or(f32::NAN, |number| number as f32).to_bits());
            prop_assert_eq!(row.float(column).map(f32::to_bits), exact, "{}", row.cell(column));
        }
    }

    #[test]
    fn rows_are_split_alike_with_and_without_quotes(rows in vec(vec("[a-zé0-9.]{1,70}", 2..12), 1..5)) {
        for quote in ["", "\""] {
            let line = |row: &Vec<String>| format!("{quote}{}{quote}\n", row.join(&format!("{quote},{quote}")));
            let preview = Preview::of(rows.iter().map(line).collect::<String>().as_bytes());
            prop_assert_eq!(&preview.rows().iter().map(|row| row.cells().collect::<Vec<_>>()).collect::<Vec<_>>(), &rows);
        }
    }
}
