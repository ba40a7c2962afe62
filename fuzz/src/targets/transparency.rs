//! A key, a checkpoint, a proof, rotations or a stand-in. Only what the log below has signed may verify.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use safety_stack_transparency::*;

struct Log {
    keys: KeyHistory,
    checkpoints: Vec<Checkpoint>,
    inclusions: Vec<InclusionProof>,
    consistencies: Vec<ConsistencyProof>,
    stand_ins: [String; 2],
}

static LOG: LazyLock<Log> = LazyLock::new(|| {
    let [retired, signer] = [1, 2].map(|seed| Signer::new("example.com/log", &[seed; 32]).unwrap());
    let (mut frontier, mut nodes) = (Frontier::default(), BTreeMap::<u64, Vec<Hash>>::new());
    let mut checkpoints = vec![Checkpoint::sign(frontier.head(), &retired)];
    for record in 0..7 {
        frontier.push(leaf_hash(&[record]), |hash| nodes.entry(record.into()).or_default().push(*hash));
        checkpoints.push(Checkpoint::sign(frontier.head(), &signer));
    }
    let stored = |node: Node| Ok::<_, ()>(nodes[&node.last_leaf][node.level as usize]);
    let last = || checkpoints[7].clone();
    Log {
        keys: KeyHistory::new(retired.public_key().clone(), vec![Rotation::sign(&retired, &signer, 0)]).unwrap(),
        inclusions: (0..7).map(|at| InclusionProof::new(vec![at], at.into(), last(), stored).unwrap()).collect(),
        consistencies: (0..=7).map(|size| ConsistencyProof::new(size, last(), stored).unwrap()).collect(),
        stand_ins: [StandIn::Dropped(frontier), StandIn::Erased { index: 3, hash: leaf_hash(&[3]) }]
            .map(|it| it.sign(&signer)),
        checkpoints,
    }
});

pub fn seeds() -> Vec<Vec<u8>> {
    let Log { keys, checkpoints, inclusions, consistencies, stand_ins } = &*LOG;
    let texts = [keys.to_string(), keys.current().to_string()].into_iter().chain(stand_ins.clone());
    let texts = texts.chain(checkpoints.iter().map(ToString::to_string));
    let texts = texts.chain(inclusions.iter().map(ToString::to_string));
    texts.chain(consistencies.iter().map(ToString::to_string)).map(Vec::from).collect()
}

pub fn check(input: &[u8]) {
    let (Log { keys, checkpoints, inclusions, consistencies, stand_ins }, text) =
        (&*LOG, String::from_utf8_lossy(input));
    if let Ok(key) = text.parse::<PublicKey>() {
        assert_eq!(key.to_string().parse(), Ok(key));
    }
    if let Ok(checkpoint) = keys.checkpoint(&text) {
        assert_eq!(checkpoint.head(), checkpoints[checkpoint.head().size as usize].head());
        assert_eq!(keys.checkpoint(&checkpoint.to_string()), Ok(checkpoint));
    }
    for rotation in Rotation::read_all(&text).unwrap_or_default() {
        let signed = &keys.rotations()[0];
        assert_eq!((rotation.previous(), rotation.next(), rotation.size()), (signed.previous(), signed.next(), 0));
        assert_eq!(Rotation::read_all(&rotation.to_string()), Ok(vec![rotation]));
    }
    if let Ok(Some(_)) = StandIn::open(input, keys) {
        assert!(stand_ins.contains(&text.to_string()));
    }
    let Ok(proof) = keys.proof(&text) else { return };
    let printed = match &proof {
        Proof::Inclusion(proof) => {
            if let Some(record) = &proof.record
                && proof.verify(record).is_ok()
                && proof.checkpoint.head().size == 7
            {
                let true_one = &inclusions[proof.index as usize];
                assert_eq!((&proof.record, &proof.path), (&true_one.record, &true_one.path));
            }
            proof.to_string()
        }
        Proof::Consistency(proof) => {
            for earlier in checkpoints.iter().filter(|it| proof.verify(it).is_ok() && proof.checkpoint.head().size == 7)
            {
                assert_eq!(proof.path, consistencies[earlier.head().size as usize].path);
            }
            proof.to_string()
        }
    };
    assert_eq!(keys.proof(&printed), Ok(proof));
}
