//! Compares the tree with the `ct-merkle` crate, and notes with the format's published example.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

use base64::prelude::{BASE64_STANDARD, Engine};
use ct_merkle::mem_backed_tree::MemoryBackedTree;
use safety_stack_transparency::{
    Checkpoint, ConsistencyProof, Frontier, Hash, InclusionProof, Invalid, KeyHistory, Node, Proof, PublicKey,
    Rotation, Signer, StandIn, TreeHead, leaf_hash, leaves_for_consistency,
};

fn signer() -> Signer {
    Signer::new("example.org/log", &[7; 32]).unwrap()
}

fn record(index: u64) -> Vec<u8> {
    format!("record {index}").into()
}

/// A tree, with its checkpoint at every size.
struct Log {
    nodes: Vec<Vec<Hash>>,
    checkpoints: Vec<Checkpoint>,
}

impl Log {
    fn new(size: u64) -> Self {
        let (mut frontier, signer) = (Frontier::default(), signer());
        let mut log = Self { nodes: Vec::new(), checkpoints: vec![Checkpoint::sign(frontier.head(), &signer)] };
        for index in 0..size {
            let mut completed = Vec::new();
            frontier.push(leaf_hash(&record(index)), |hash| completed.push(*hash));
            log.nodes.push(completed);
            log.checkpoints.push(Checkpoint::sign(frontier.head(), &signer));
        }
        log
    }

    fn stored(&self) -> impl Fn(Node) -> Result<Hash, ()> {
        |node| Ok(self.nodes[node.last_leaf as usize][node.level as usize])
    }

    fn at(&self, size: u64) -> Checkpoint {
        self.checkpoints[size as usize].clone()
    }

    fn inclusion(&self, index: u64, size: u64) -> InclusionProof {
        InclusionProof::new(record(index), index, self.at(size), self.stored()).unwrap()
    }

    fn consistency(&self, old_size: u64, size: u64) -> ConsistencyProof {
        ConsistencyProof::new(old_size, self.at(size), self.stored()).unwrap()
    }
}

#[test]
fn every_root_and_proof_agrees_with_an_independent_implementation() {
    let log = Log::new(130);
    let mut peer = MemoryBackedTree::<sha2::Sha256, Vec<u8>>::new();
    assert_eq!(log.at(0).head().root[..], peer.root().as_bytes()[..]);
    for size in 1..=130 {
        peer.push(record(size - 1));
        assert_eq!(log.at(size).head().root[..], peer.root().as_bytes()[..]);
        assert_eq!(Frontier::load(size, log.stored()).unwrap().head(), log.at(size).head());
        for index in 0..size {
            let inclusion = log.inclusion(index, size);
            assert_eq!(inclusion.path.concat(), peer.prove_inclusion(index as usize).as_bytes());
            inclusion.verify(&record(index)).unwrap();
            let consistency = log.consistency(index + 1, size);
            assert_eq!(consistency.path.concat(), peer.prove_consistency((size - index - 1) as usize).as_bytes());
            consistency.verify(&log.at(index + 1)).unwrap();
        }
        log.consistency(0, size).verify(&log.at(0)).unwrap();
    }
}

fn damaged(path: &[Hash]) -> Vec<Vec<Hash>> {
    let mut paths = vec![[path, &[[0; 32]]].concat()];
    for place in 0..path.len() {
        let (mut flipped, mut shorter) = (path.to_vec(), path.to_vec());
        flipped[place][0] ^= 1;
        shorter.remove(place);
        paths.extend([flipped, shorter]);
    }
    paths
}

#[test]
fn no_changed_proof_verifies() {
    let (log, signer) = (Log::new(18), signer());
    for (size, index) in (1..=17).flat_map(|size| (0..size).map(move |index| (size, index))) {
        let proof = log.inclusion(index, size);
        assert_eq!(proof.verify(b"another"), Err(Invalid::NotIncluded(index)));
        for other in (0..=size).chain([u64::MAX]).filter(|other| *other != index) {
            assert!(InclusionProof { index: other, ..proof.clone() }.verify(&record(index)).is_err());
        }
        for path in damaged(&proof.path) {
            assert!(InclusionProof { path, ..proof.clone() }.verify(&record(index)).is_err());
        }
        let proof = log.consistency(index, size);
        assert!(proof.verify(&Checkpoint::sign(TreeHead { size: index, root: [1; 32] }, &signer)).is_err());
        assert!(ConsistencyProof { old_size: size + 1, ..proof.clone() }.verify(&log.at(size + 1)).is_err());
        for path in damaged(&proof.path) {
            assert!(ConsistencyProof { path, ..proof.clone() }.verify(&log.at(index)).is_err());
        }
    }
}

#[test]
fn the_largest_sizes_do_not_overflow() {
    let checkpoint = Checkpoint::sign(TreeHead { size: u64::MAX, root: [1; 32] }, &signer());
    let proof = InclusionProof::new(record(0), u64::MAX - 1, checkpoint, |_| Ok::<_, ()>([0; 32])).unwrap();
    assert!(proof.verify(&record(0)).is_err());
}

#[test]
fn notes_match_the_published_example() {
    let public = "PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW";
    let seed = BASE64_STANDARD.decode("AYEKFALVFGyNhPJEMzD1QIDr+Y7hfZx09iUvxdXHKDFz").unwrap();
    let text = "If you think cryptography is the answer to your problem,\nthen you don't know what your problem is.\n";
    let signature = "x08go/ZJkuBS9UG/SffcvIAQxVBtiFupLLr8pAcElZInNIuGUgYN1FFYC2pZSNXgKvqfqdngotpRZb6KE6RyyBwJnAM=";
    let note = format!("{text}\n— PeterNeumann {signature}\n");

    let signer = Signer::new("PeterNeumann", seed[1..].try_into().unwrap()).unwrap();
    assert_eq!((signer.public_key().to_string().as_str(), &signer.sign(text)), (public, &note));
    let key: PublicKey = public.parse().unwrap();
    assert_eq!(key.open(&format!("{note}— witness.example AAAAAAAA\n")).unwrap(), text);
    assert_eq!(key.open(&note.replace("answer", "key")), Err(Invalid::Signature));
    assert_eq!(self::signer().public_key().open(&note), Err(Invalid::OtherKey));
    assert!(public.replace("c74f", "c750").parse::<PublicKey>().is_err());
}

#[test]
fn files_are_read_however_they_were_saved_but_not_when_cut_short() {
    let (log, key) = (Log::new(7), signer().public_key().clone());
    let (inclusion, consistency, lone) = (log.inclusion(2, 7), log.consistency(3, 7), log.inclusion(0, 1));
    let proofs = [
        (inclusion.to_string(), Proof::Inclusion(inclusion)),
        (consistency.to_string(), Proof::Consistency(consistency)),
        (lone.to_string(), Proof::Inclusion(lone)),
    ];
    let saved = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert_eq!(saved(&key.to_string()).parse(), Ok(key.clone()));
    assert_eq!(Checkpoint::open(&saved(&log.at(7).to_string()), &key), Ok(log.at(7)));
    for (text, proof) in proofs {
        assert_eq!(Proof::open(&saved(&text), &key).as_ref(), Ok(&proof));
        assert_eq!(Proof::open(text.trim_end(), &key), Ok(proof));
        assert!(text.trim_end().char_indices().all(|(end, _)| Proof::open(text.split_at(end).0, &key).is_err()));
    }
}

#[test]
fn the_nodes_kept_for_a_checkpoint_and_a_drop_are_enough_for_its_consistency() {
    let log = Log::new(70);
    for first in 0..=40 {
        for old in 0..=first {
            let kept = Vec::from_iter(leaves_for_consistency(old).chain(leaves_for_consistency(first)));
            let stored = |node: Node| match node.last_leaf >= first || kept.contains(&node.last_leaf) {
                true => log.stored()(node),
                false => Err(()),
            };
            for later in &log.checkpoints[first as usize..] {
                assert_eq!(later.head().extends(log.checkpoints[old as usize].head(), stored), Ok(true));
            }
        }
    }
}

#[test]
fn trust_passes_only_along_rotations_that_both_keys_signed_and_ends_at_each() {
    let [first, second, third, stranger] =
        [1, 2, 3, 4].map(|seed| Signer::new("example.org/log", &[seed; 32]).unwrap());
    let [one, two] = [Rotation::sign(&first, &second, 5), Rotation::sign(&second, &third, 9)].map(|it| it.to_string());
    let history = |signer: &Signer, text: &str| KeyHistory::new(signer.public_key().clone(), Rotation::read_all(text)?);
    let signed = |signer, size| Checkpoint::sign(TreeHead { size, root: [0; 32] }, signer).to_string();
    let erased = |signer, index| StandIn::Erased { index, hash: [0; 32] }.sign(signer);
    for trusted in [&first, &second, &third] {
        let keys = history(trusted, &format!("{one}\r\n{two}")).unwrap();
        assert_eq!((keys.current(), keys.to_string()), (third.public_key(), format!("{one}{two}")));
        assert!(keys.checkpoint(&signed(&first, 5)).is_ok() && keys.checkpoint(&signed(&third, 99)).is_ok());
        assert_eq!(keys.checkpoint(&signed(&first, 6)), Err(Invalid::Retired(5)));
        assert_eq!(keys.checkpoint(&signed(&stranger, 1)), Err(Invalid::OtherKey));
        assert!(StandIn::open(erased(&first, 4).as_bytes(), &keys).unwrap().is_some());
        assert!(
            [erased(&first, 5), erased(&stranger, 0)].iter().all(|it| StandIn::open(it.as_bytes(), &keys).is_err())
        );
        assert!(keys.checkpoint(&one).is_err());
    }
    let without_line =
        |number| String::from_iter(one.lines().enumerate().filter(|it| it.0 != number).flat_map(|it| [it.1, "\n"]));
    for forged in
        [without_line(5), without_line(6), one.replace("\n5\n", "\n6\n"), format!("{two}{one}"), two, signed(&first, 1)]
    {
        assert!(history(&first, &forged).is_err(), "{forged}");
    }
}
