//! Whatever a chart holds as plain YAML is read back as the same value.

use proptest::prelude::*;

use crate::convert::template::plain_yaml;
use crate::terraform::value::Value;
use crate::terraform::yaml::{self, Dialect};

fn json_like() -> impl Strategy<Value = Value> {
    let words = [
        "yes",
        "No",
        "~",
        "null",
        "0644",
        "1e3",
        "0x1F",
        "1_0",
        "12:30",
        "2001-01-01",
        ".inf",
        "<<",
        "- ",
        ": ",
        " #",
        "---",
        "\n",
        " ",
    ];
    let piece = prop_oneof![
        prop::sample::select(words.to_vec()).prop_map(str::to_owned),
        "[ -~]{0,3}",
        "(?s).{0,2}"
    ];
    let text = prop::collection::vec(piece, 0..4).prop_map(|pieces| Value::from(pieces.concat()));
    let fraction = any::<i32>().prop_map(|number| {
        crate::terraform::value::Number::parse(&format!("{number}.25")).unwrap().into()
    });
    let scalar = prop_oneof![
        Just(Value::NULL),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        fraction,
        text.clone(),
        text.clone()
    ];
    scalar.prop_recursive(4, 40, 5, move |inner| {
        let entry = (text.clone().prop_map(|key| key.as_str().unwrap().to_owned()), inner.clone());
        prop_oneof![
            prop::collection::vec(inner, 0..5).prop_map(Value::tuple),
            prop::collection::vec(entry, 0..5).prop_map(Value::object)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_object_comes_back_from_a_yaml_1_1_reader(value in json_like()) {
        let object = Value::object([("a", value)]);
        let text = plain_yaml(&object);
        let read = yaml::read(&text.as_str().into(), Dialect::Kubectl).map(|documents| documents.first);
        prop_assert_eq!(read, Ok(object), "{}", text);
    }
}
