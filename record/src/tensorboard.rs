//! TensorBoard event files: protocol-buffer `Event` messages in TFRecord frames.

use std::io::{Result, Write};

/// TensorBoard looks for `tfevents` in a file's name.
pub const FILE_NAME: &str = "events.out.tfevents.0.finwake";

pub struct Events<W>(W);

impl<W: Write> Events<W> {
    /// Starts a file. Times are in seconds since 1970.
    pub fn new(output: W, time: f64) -> Result<Self> {
        let mut events = Self(output);
        events.event(time, &delimited(3, b"brain.Event:2"))?;
        Ok(events)
    }

    pub fn scalar(&mut self, tag: &str, value: f32, step: u64, time: f64) -> Result<()> {
        let value = [&delimited(1, tag.as_bytes())[..], &[key(2, FIXED_32)], &value.to_le_bytes()].concat();
        let summary = delimited(5, &delimited(1, &value));
        self.event(time, &[&[key(2, VARINT)], &varint(step)[..], &summary].concat())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.0.flush()
    }

    fn event(&mut self, time: f64, fields: &[u8]) -> Result<()> {
        let message = [&[key(1, FIXED_64)], &time.to_le_bytes()[..], fields].concat();
        for part in [&(message.len() as u64).to_le_bytes()[..], &message] {
            let masked = crc32c::crc32c(part).rotate_right(15).wrapping_add(0xa282_ead8);
            self.0.write_all(&[part, &masked.to_le_bytes()].concat())?;
        }
        Ok(())
    }
}

const VARINT: u8 = 0;
const FIXED_64: u8 = 1;
const DELIMITED: u8 = 2;
const FIXED_32: u8 = 5;

fn key(field: u8, wire_type: u8) -> u8 {
    field << 3 | wire_type
}

fn delimited(field: u8, bytes: &[u8]) -> Vec<u8> {
    [&[key(field, DELIMITED)], &varint(bytes.len() as u64)[..], bytes].concat()
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}
