//! Bloom filters, bit for bit as Hadoop builds and writes them.
//! See the conformance case functions-more/bloom-filter-has-hadoops-false-positives.

use snout_data::Value;

use crate::call::Outcome;
use crate::catalogue::Family;
use crate::declare::builtin;
use crate::{Body, CallSite, Failure, Role};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Bloom filters", functions: &[
    builtin!(BuildBloom, "(keys: bag) -> bytearray")
        .doc("Builds a Bloom filter from a bag of keys. A DEFINE gives the hash (`'jenkins'` or `'murmur'`), and then \
              either the expected number of keys and the rate of false positives, or `'fixed'`, the number of bits \
              and the number of hashes.")
        .defined_example("DEFINE build BuildBloom('jenkins', 'fixed', '64', '2');", "SIZE(build({('a')}))", "21")
        .options(3, 4).checking_options(|options| FilterShape::from_options(options).map(drop)).prepares(build),
    builtin!(Bloom, "(filter: bytearray, key: any, ...) -> boolean", "(key: any, ...) -> boolean")
        .role(Role::Bloom)
        .doc("Whether a key may be in a filter that `BuildBloom` made. False is certain, and true is likely. The \
              filter is the first argument, unless a DEFINE names the folder in which it is stored.")
        .defined_example("DEFINE build BuildBloom('murmur', '100', '0.001');",
            "Bloom(build({('a'), ('b')}), 'c')", "false")
        .options(0, 1).prepares(test),
]};

/// Hadoop writes its version (-1), the number of hashes, the kind of hash and the number of bits, and then the bits.
const VERSION: [u8; 4] = [0xFF; 4];

#[derive(Clone, Copy)]
struct FilterShape {
    is_murmur: bool,
    hashes: i32,
    bits: i32,
}

fn whole_number(text: &str) -> Result<i32, String> {
    text.parse().map_err(|_| format!("needs a whole number in place of `{text}`"))
}

impl FilterShape {
    fn from_options(options: &[String]) -> Result<FilterShape, String> {
        let (hash, bits, hashes) = match options {
            [hash, _, bits, hashes] => (hash, whole_number(bits)?, whole_number(hashes)?),
            [hash, keys, rate] => {
                let keys = f64::from(whole_number(keys)?);
                let rate = match snout_data::java_float(rate) {
                    Some(rate) if (0.0..1.0).contains(&rate) && keys >= 1.0 => rate,
                    _ => return Err("needs at least 1 key, and a rate of false positives between 0 and 1".into()),
                };
                // The sizes are those that Pig's `BuildBloomBase` chooses.
                let bits = (-keys * f64::from(rate).ln() / std::f64::consts::LN_2.powi(2)) as i32;
                (hash, bits, (0.7 * f64::from(bits) / keys) as i32)
            }
            _ => return Err("takes 3 or 4 arguments in a DEFINE".into()),
        };
        let name = hash.to_lowercase();
        if !name.contains("jenkins") && !name.contains("murmur") {
            return Err(format!("knows the hashes `jenkins` and `murmur`, but not `{hash}`"));
        }
        Ok(FilterShape { is_murmur: !name.contains("jenkins"), hashes, bits })
    }

    fn is_usable(self) -> bool {
        self.bits > 0 && self.hashes > 0
    }

    fn bytes(self) -> usize {
        (self.bits as usize).div_ceil(8)
    }

    /// The shape and bits of a written filter.
    fn read(filter: &[u8]) -> Option<(FilterShape, &[u8])> {
        let (hashes, rest) = filter.strip_prefix(&VERSION)?.split_first_chunk()?;
        let (kind, rest) = rest.split_first()?;
        let (bits, rest) = rest.split_first_chunk()?;
        let shape =
            FilterShape { is_murmur: *kind == 1, hashes: i32::from_be_bytes(*hashes), bits: i32::from_be_bytes(*bits) };
        (shape.is_usable() && rest.len() >= shape.bytes()).then_some((shape, rest))
    }

    /// The byte and mask of each bit that stands for a key.
    fn bits_of(self, key: &[Value]) -> Result<impl Iterator<Item = (usize, u8)>, Failure> {
        let mut bytes = Vec::new();
        match key {
            [Value::Bytearray(raw)] => bytes.extend_from_slice(raw),
            [value] => bytes.extend(value.to_string().bytes()),
            _ => snout_data::write_printed_row(key, &mut bytes),
        }
        if bytes.is_empty() {
            return Err(Failure("a key is null or empty".into()));
        }
        let mut seed = 0;
        Ok((0..self.hashes).map(move |_| {
            seed = if self.is_murmur { murmur(&bytes, seed) } else { jenkins(&bytes, seed) };
            let bit = (seed.cast_signed() % self.bits).unsigned_abs() as usize;
            (bit / 8, 1 << (bit % 8))
        }))
    }
}

fn build(site: &CallSite<'_>) -> Result<Body, Failure> {
    let shape = FilterShape::from_options(site.options).map_err(Failure)?;
    if !shape.is_usable() {
        return Err(Failure("a filter needs at least one bit and one hash".into()));
    }
    Ok(Box::new(move |arguments| {
        let [Value::Bag(keys), ..] = arguments else { return Err(Failure::wrong_arguments(arguments)) };
        let mut bits = vec![0; shape.bytes()];
        for key in keys.rows() {
            for (byte, mask) in shape.bits_of(key)? {
                bits[byte] |= mask;
            }
        }
        let parts =
            [&VERSION[..], &shape.hashes.to_be_bytes(), &[shape.is_murmur.into()], &shape.bits.to_be_bytes(), &bits];
        Ok(Value::Bytearray(parts.concat()[..].into()))
    }))
}

fn test(site: &CallSite<'_>) -> Result<Body, Failure> {
    if let Some(folder) = site.options.first() {
        return Err(Failure(format!(
            "snout cannot read a filter from `{folder}`; LOAD it and pass it as the first argument"
        )));
    }
    Ok(Box::new(|arguments| match arguments {
        [Value::Bytearray(filter), key @ ..] => may_hold(filter, key),
        _ => Err(Failure::wrong_arguments(arguments)),
    }))
}

fn may_hold(filter: &[u8], key: &[Value]) -> Outcome {
    let Some((shape, bits)) = FilterShape::read(filter) else {
        return Err(Failure("the filter is not one that BuildBloom made".into()));
    };
    Ok(Value::Boolean(shape.bits_of(key)?.all(|(byte, mask)| bits[byte] & mask != 0)))
}

/// Up to four bytes, least first.
fn word(bytes: &[u8]) -> u32 {
    bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

/// MurmurHash 2. Hadoop's version extends the sign of the bytes that are left over.
fn murmur(bytes: &[u8], seed: u32) -> u32 {
    const FACTOR: u32 = 0x5BD1_E995;
    let (words, tail) = bytes.as_chunks::<4>();
    let mut hash = seed ^ bytes.len() as u32;
    for chunk in words {
        let mixed = word(chunk).wrapping_mul(FACTOR);
        hash = hash.wrapping_mul(FACTOR) ^ (mixed ^ mixed >> 24).wrapping_mul(FACTOR);
    }
    if !tail.is_empty() {
        for (index, byte) in tail.iter().rev().enumerate() {
            hash ^= (byte.cast_signed() as u32) << (8 * index);
        }
        hash = hash.wrapping_mul(FACTOR);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(FACTOR);
    hash ^ hash >> 15
}

/// Bob Jenkins's lookup3, for bytes that are not empty.
fn jenkins(bytes: &[u8], seed: u32) -> u32 {
    let mut state = [0xDEAD_BEEF_u32.wrapping_add(bytes.len() as u32).wrapping_add(seed); 3];
    for (index, block) in bytes.chunks(12).enumerate() {
        if index > 0 {
            mix(&mut state);
        }
        for (lane, chunk) in state.iter_mut().zip(block.chunks(4)) {
            *lane = lane.wrapping_add(word(chunk));
        }
    }
    for (step, rotation) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let (this, other) = ((step + 2) % 3, (step + 1) % 3);
        state[this] = (state[this] ^ state[other]).wrapping_sub(state[other].rotate_left(rotation));
    }
    state[2]
}

/// What lookup3 does between two blocks.
fn mix(state: &mut [u32; 3]) {
    for (step, rotation) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
        let (this, next, last) = (step % 3, (step + 1) % 3, (step + 2) % 3);
        state[this] = state[this].wrapping_sub(state[last]) ^ state[last].rotate_left(rotation);
        state[last] = state[last].wrapping_add(state[next]);
    }
}
