//! Bounds that keep hostile or runaway input from exhausting time, memory or the stack.
//! Each is far above real use.

/// Bytes in one input file.
pub const FILE_BYTES: usize = 64 << 20;
/// Levels of brackets, blocks or YAML, and of the values built from them.
pub const NESTING: usize = 256;
/// Operators or traversal steps in one chain, and locals or outputs that wait on one another.
pub const CHAIN: usize = 2_000;
/// Instances of resources and modules in one configuration.
pub const INSTANCES: usize = 100_000;
/// The weight of one value: roughly its size in bytes as JSON.
pub const VALUE_WEIGHT: u64 = 64 << 20;
/// Modules within modules, and templates within templates.
pub const RECURSION: usize = 64;
/// The binary exponent of a number, up or down: about 4,900 decimal digits.
pub const NUMBER_BITS: u64 = 16_384;
/// Steps in one evaluation: each expression, and the bulk of what it reads or makes.
pub const STEPS: u64 = 20_000_000;
/// Files and folders that one `fileset` looks at.
pub const FILES_SEARCHED: usize = 1_000_000;
/// The sum of the list indexes in one release's `set` names.
pub const SET_INDEXES: usize = 500_000;
/// Expressions in one file.
pub const EXPRESSIONS: usize = 3_000_000;
/// The weight of one object. Helm takes no file over 5 MiB, and a cluster no object over 1.5.
pub const OBJECT_WEIGHT: u64 = 8 << 20;
/// The weight of all the resources of a configuration.
pub const TOTAL_WEIGHT: u64 = 128 << 20;
/// Operations in the formula of one unknown, were each shared part written out.
pub const FORMULA: u32 = 100_000;
/// Steps in writing one object's template. Past it, the object's variables are fixed.
pub const TRANSLATION_STEPS: u64 = 500_000;
