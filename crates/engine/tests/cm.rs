//! The connection manager's model, with no C.

use rdma_lab_engine::cm::{
    ALL_PORTS, CepId, Change, Compare, Destruction, ListenError, ListenKey, ListenTable, Misuse, ObjectId,
    ObjectKind, Objects, Overlap, Request, Role, Stage,
};

/// Objects, with every count that they have had.
#[derive(Default)]
struct Rig {
    objects: Objects,
    counts: Vec<(ObjectId, u32)>,
}

impl Rig {
    fn with<T>(&mut self, operation: impl FnOnce(&mut Objects, &mut dyn FnMut(Change)) -> T) -> T {
        operation(&mut self.objects, &mut |change| {
            if let Change::Acquired { object, count, .. } | Change::Released { object, count, .. } = change {
                self.counts.push((object, count));
            }
        })
    }

    fn create(&mut self, kind: ObjectKind) -> ObjectId {
        let object = self.with(|objects, log| objects.construct(kind, log));
        self.with(|objects, log| objects.init(object, log)).unwrap();
        object
    }

    fn family(&mut self) -> (ObjectId, ObjectId) {
        let (parent, child) = (self.create(ObjectKind::Instance), self.create(ObjectKind::Listen));
        assert_eq!(self.with(|objects, log| objects.attach(parent, child, log)), Ok(true));
        (parent, child)
    }

    /// Destroys `object`, with a hook that releases one reference on `hooked`.
    fn destroy(&mut self, object: ObjectId, hooked: Option<ObjectId>) -> Result<(), Misuse> {
        let mut destruction = Destruction::new(object);
        loop {
            match self.with(|objects, log| destruction.advance(objects, log))? {
                Stage::Hook(object) if Some(object) == hooked => {
                    self.with(|o, log| o.release(object, log))?
                }
                Stage::Finished => return Ok(()),
                _ => {}
            }
        }
    }

    fn trail(&self, of: ObjectId) -> Vec<u32> {
        self.counts.iter().filter(|(object, _)| *object == of).map(|(_, count)| *count).collect()
    }
}

#[test]
fn destroy_releases_the_callers_reference_and_the_base() {
    let mut rig = Rig::default();
    let (parent, child) = rig.family();
    rig.destroy(child, None).unwrap();
    assert_eq!(rig.trail(child), [1, 2, 1, 0]);
    assert_eq!(rig.objects.count(parent), Some(3), "the child pins its parent until it is freed");
    rig.with(Objects::free_next).unwrap();
    assert_eq!((rig.objects.count(child), rig.objects.count(parent)), (None, Some(2)));
    assert_eq!(rig.with(|objects, log| objects.acquire(child, log)), Err(Misuse::Freed(child)));
}

#[test]
fn a_hook_that_releases_an_untaken_reference_underflows() {
    let mut rig = Rig::default();
    let (_, child) = rig.family();
    assert_eq!(rig.destroy(child, Some(child)), Err(Misuse::Underflow { object: child, role: Role::Base }));
}

#[test]
fn a_parent_references_its_child_to_destroy_it_and_a_second_destroy_only_releases() {
    let mut rig = Rig::default();
    let (parent, child) = rig.family();
    rig.destroy(parent, None).unwrap();
    assert_eq!(rig.trail(child), [1, 2, 3, 2, 1]);
    rig.destroy(child, None).unwrap();
    assert_eq!(rig.objects.next_to_free(), Some(child));
    rig.with(Objects::free_next).unwrap();
    assert_eq!(rig.objects.next_to_free(), Some(parent));
}

#[test]
fn nothing_attaches_to_a_parent_that_is_being_destroyed() {
    let mut rig = Rig::default();
    let (parent, _) = rig.family();
    rig.destroy(parent, None).unwrap();
    let late = rig.create(ObjectKind::Listen);
    assert_eq!(rig.with(|objects, log| objects.attach(parent, late, log)), Ok(false));
}

#[test]
fn the_other_assertions_fire() {
    let mut rig = Rig::default();
    let (parent, child) = rig.family();
    assert_eq!(
        rig.with(|objects, log| objects.attach(parent, child, log)),
        Err(Misuse::AttachedTwice(child))
    );
    rig.with(|objects, log| objects.release(child, log)).unwrap();
    assert_eq!(rig.destroy(child, None), Err(Misuse::DestroyedUnreferenced { object: child, count: 1 }));
    rig.with(|objects, log| objects.release(child, log)).unwrap();
    assert_eq!(rig.with(|objects, log| objects.acquire(child, log)), Err(Misuse::Resurrected(child)));
}

fn key(service: u64, port: u64, compare: Option<(u8, &str)>) -> ListenKey {
    ListenKey { service, port, compare: compare.map(|(offset, text)| Compare { offset, bytes: text.into() }) }
}

fn listening(keys: &[ListenKey]) -> (ListenTable, ObjectId) {
    let (mut table, owner) = (ListenTable::default(), Rig::default().create(ObjectKind::Listen));
    for key in keys {
        let cep = table.create(owner).unwrap();
        table.listen(cep, key.clone()).unwrap();
    }
    (table, owner)
}

fn request(service: u64, port: u64, data: &str) -> Request {
    let mut private_data = [0; Request::PRIVATE_BYTES];
    private_data[..data.len()].copy_from_slice(data.as_bytes());
    Request { service, port, private_data }
}

#[test]
fn listens_clash_when_one_request_could_match_both() {
    let (plain, marked) = (key(0x10, 0xA, None), key(0x10, 0xA, Some((0, "SDP1"))));
    for (first, second, overlap) in [
        (&plain, key(0x10, 0xA, None), Overlap::NoCompareData),
        (&plain, key(0x10, ALL_PORTS, None), Overlap::NoCompareData),
        (&plain, marked.clone(), Overlap::NoCompareData),
        (&plain, key(0x10, 0xB, None), Overlap::OtherPort),
        (&plain, key(0x11, 0xA, None), Overlap::OtherService),
        (&marked, marked.clone(), Overlap::SameBytes),
        (&marked, key(0x10, ALL_PORTS, Some((0, "SDP2"))), Overlap::OtherBytes),
        (&marked, key(0x10, 0xA, Some((0, "XY"))), Overlap::OtherRange),
        (&marked, key(0x10, 0xA, Some((4, "SDP2"))), Overlap::OtherRange),
    ] {
        assert_eq!((first.overlap(&second), second.overlap(first)), (overlap, overlap), "{second:?}");
        let is_apart = [Overlap::OtherService, Overlap::OtherPort, Overlap::OtherBytes].contains(&overlap);
        let due = if is_apart { Ok(()) } else { Err(ListenError::Duplicate { of: CepId(1), overlap }) };
        let (mut table, owner) = listening(std::slice::from_ref(first));
        let cep = table.create(owner).unwrap();
        assert_eq!(table.listen(cep, second), due);
        assert_eq!(table.begin_upcall(&request(0x10, 0xA, "SDP1")), Some((CepId(1), owner)));
    }
}

#[test]
fn a_request_is_matched_by_service_port_and_bytes() {
    let (mut table, _) = listening(&[key(1, 0xA, Some((2, "ab"))), key(1, ALL_PORTS, Some((2, "cd")))]);
    let mut finds = |request| table.begin_upcall(&request).map(|(cep, _)| cep.0);
    assert_eq!(finds(request(1, 0xA, "..ab")), Some(1));
    assert_eq!(finds(request(1, 0xB, "..cd")), Some(2));
    assert_eq!(finds(request(1, 0xB, "..ab")), None);
    assert_eq!(finds(request(1, 0xA, "ab")), None);
    assert_eq!(finds(request(2, 0xA, "..ab")), None);
}

#[test]
fn an_endpoint_outlives_its_destroy_until_its_upcall_ends() {
    let (mut table, owner) = listening(&[key(1, 0xA, None)]);
    let (cep, _) = table.begin_upcall(&request(1, 0xA, "")).unwrap();
    assert_eq!(table.destroy(cep), Ok(None));
    assert_eq!(table.admits(&key(1, 0xA, None)), Ok(()));
    assert_eq!(table.destroy(cep), Err(ListenError::NoSuchEndpoint(cep)));
    assert_eq!(table.end_upcall(cep), Some(owner));
    assert_eq!(table.endpoints().count(), 0);
}

#[test]
fn the_table_refuses_what_it_cannot_hold() {
    let (mut table, owner) = listening(&[key(1, 0xA, Some((88, "last")))]);
    assert_eq!(table.admits(&key(2, 0xA, Some((89, "last")))), Err(ListenError::CompareOutOfRange));
    assert_eq!(table.listen(CepId(1), key(2, 0xA, None)), Err(ListenError::AlreadyListening(CepId(1))));
    table.set_capacity(1);
    assert_eq!(table.create(owner), Err(ListenError::Exhausted));
}
