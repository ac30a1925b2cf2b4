//! Several roots in one repository.

mod apart;
