use super::{World, engine, rule};
use crate::destinations::Destinations;
use crate::settings::EgressSettings;

#[test]
fn it_is_off_by_default_and_an_empty_list_denies_all() {
    for (settings, expected) in [("", "off"), ("allow = ['example.com']", "off"), ("enabled = true", "not_allowed")] {
        let world = World::with(settings);
        assert_eq!(rule(&world.get("https://example.com/")), expected);
        assert_eq!((world.calls.borrow().len(), world.records().len()), (1, 1));
    }
}

#[test]
fn mistakes_in_the_list_stop_the_start() {
    let table = [
        ("public suffix", "*.com *.COM. *.co.uk *.github.io *.github.io:8443 *.herokuapp.com *.unlisted *.any.ck"),
        ("public suffix", "*.amazonaws.com *.s3.amazonaws.com *.xn--55qx5d.cn *.xn--p1ai"),
        ("whole first label", "* *example.com a*.example.com a.*.example.com *.*.example.com example.*"),
        ("IP address", "10.0.0.1 [::1] *.0.0.1"),
        ("no scheme or path", "https://example.com example.com/docs"),
        ("Punycode", "bücher.de"),
        ("port", "example.com:http"),
        ("valid name", "*. .example.com"),
    ];
    for (expected, entries) in table {
        for entry in entries.split(' ') {
            let error = engine(&format!("allow = ['{entry}']")).err().expect(entry).0;
            assert!(error.contains(expected) && error.contains(entry), "{error}");
        }
    }
    engine("allow = ['*.example.co.uk', '*.ana.github.io', 'github.io', '*.xn--bcher-kva.com', ' Example.com ']")
        .unwrap();
}

#[test]
fn mistakes_in_rules_and_amounts_stop_the_start() {
    let table = [
        ("rules = [{ host = 'exmaple.com' }]", "not in `egress.allow`"),
        ("rules = [{ host = 'example.com:8443' }]", "not in `egress.allow`"),
        ("rules = [{ host = 'example.com', paths = ['/docs/*'] }]", "A path starts with /"),
        ("rules = [{ host = 'example.com', methods = ['FETCH'] }]", "must be one of"),
        ("window_seconds = 0", "more than 0"),
    ];
    for (line, expected) in table {
        let error = engine(&format!("allow = ['example.com']\n{line}")).err().expect(line).0;
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_host_without_the_suffix_list_takes_no_wildcards() {
    let allowing = |entry: &str| EgressSettings { allow: vec![entry.into()], ..EgressSettings::default() };
    assert!(Destinations::new(&allowing("example.com"), "").is_ok());
    assert!(Destinations::new(&allowing("*.example.com"), "").is_err());
    assert!(Destinations::new(&allowing("*.example.com"), "com\nco.uk\n").is_err());
}
