//! Splits input into requests, holding at most one of the largest allowed size.

use std::io::{self, BufRead, BufReader, Read};

use safety_stack_host::Input;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Line {
    /// From 1, counting blank lines.
    pub number: u64,
    pub input: Input,
}

/// Yields each line that is not blank. It ends for good at the first error or end of input.
pub struct Lines<R> {
    reader: BufReader<R>,
    request_bytes: usize,
    number: u64,
    ended: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R, request_bytes: usize) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, reader), request_bytes, number: 0, ended: false }
    }

    fn read(&mut self) -> io::Result<Option<Input>> {
        let longest = self.request_bytes as u64 + (BYTE_ORDER_MARK.len() + "\r\n".len()) as u64;
        loop {
            let mut line = Vec::new();
            let length = self.reader.by_ref().take(longest).read_until(b'\n', &mut line)?;
            if length == 0 {
                return Ok(None);
            }
            self.number += 1;
            if line.pop_if(|last| *last == b'\n').is_none() && length as u64 == longest {
                self.reader.skip_until(b'\n')?;
                return Ok(Some(Input::TooLarge));
            }
            line.pop_if(|last| *last == b'\r');
            // On any line, since files get joined.
            if line.starts_with(BYTE_ORDER_MARK) {
                line.drain(..BYTE_ORDER_MARK.len());
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Input::Request(line)));
            }
        }
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let input = self.read().transpose();
        self.ended = !matches!(input, Some(Ok(_)));
        Some(input?.map(|input| Line { number: self.number, input }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Input, Lines};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn no_line_is_lost_or_cut(lines in prop::collection::vec(("\u{feff}?", "[a é]{0,12}", "\r?\n"), 0..8)) {
            const LIMIT: usize = 8;
            let file: String = lines.iter().flat_map(|(mark, text, end)| [mark.as_str(), text, end]).collect();
            let read = Vec::from_iter(Lines::new(file.as_bytes(), LIMIT).map(Result::unwrap));
            for (number, (_, text, _)) in (1..).zip(&lines) {
                match read.iter().find(|line| line.number == number).map(|line| &line.input) {
                    Some(Input::Request(bytes)) => prop_assert_eq!(bytes, text.as_bytes()),
                    Some(_) => prop_assert!(text.len() > LIMIT),
                    None => prop_assert!(text.trim().is_empty()),
                }
            }
        }
    }
}
