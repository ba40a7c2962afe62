use super::{PUBLIC, World, rule};

#[test]
fn a_name_with_any_address_that_is_not_public_is_refused() {
    let v4 = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.100.100.200 100.127.255.255 127.0.0.1 127.255.255.254 \
        168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.0 \
        198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255";
    let v6 = ":: ::1 100::1 2001:2::1 2001:db8::1 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    let embedded = "::ffff:127.0.0.1 ::ffff:7f00:1 ::ffff:93.184.215.14 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 \
        64:ff9b:1::a00:1 2002:7f00:1:: 2001:0:4136:e378:8000:63bf:f5ff:fffe 2606:2800::5efe:10.0.0.1 \
        2606:2800::200:5efe:10.0.0.1";
    let world = World::new();
    for address in [v4, v6, embedded].iter().flat_map(|list| list.split(' ')) {
        for answers in [address.to_string(), format!("{PUBLIC} {address}")] {
            world.resolves_to(&answers);
            assert_eq!(rule(&world.get("https://example.com/")), "private_address", "{answers}");
        }
    }
    assert_eq!(world.sent(), []);
}

#[test]
fn the_neighbours_of_special_ranges_are_public() {
    let world = World::new();
    let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.17.255.255 198.20.0.0 \
        223.255.255.255 2001:200::1 2003::1 2606:2800::1";
    for address in public.split(' ') {
        world.resolves_to(address);
        assert_eq!(rule(&world.get("https://example.com/")), "ok", "{address}");
        let sent: std::net::SocketAddr = world.sent().pop().unwrap().address.parse().unwrap();
        assert_eq!((sent.ip().to_string().as_str(), sent.port()), (address, 443));
    }
}

#[test]
fn a_pin_holds_while_it_can_and_rebinding_is_remembered() {
    let world = World::new();
    let steps = [
        ("2606:2800::1 93.184.215.14", "ok"),
        ("93.184.215.15 93.184.215.14", "ok"),
        ("151.101.1.1", "ok"),
        ("", "lookup"),
        ("0x7f.1", "lookup"),
        ("8.8.8.8", "dns_tunnel"),
        ("10.0.0.1", "rebinding"),
        ("151.101.1.1", "rebinding"),
    ];
    for (answers, expected) in steps {
        world.resolves_to(answers);
        assert_eq!(rule(&world.get("https://example.com/")), expected, "{answers}");
    }
    let addresses: Vec<_> = world.sent().into_iter().map(|sent| sent.address).collect();
    assert_eq!(addresses, ["93.184.215.14:443", "93.184.215.14:443", "151.101.1.1:443"]);
    assert_eq!(rule(&world.get("https://docs.example.com/")), "ok");
}
