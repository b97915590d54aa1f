use super::*;
use crate::fingerprint;

#[test]
fn an_object_in_use_names_its_users() {
    let mut rig = Rig::mlx5();
    let mr = rig.register(Access::empty()).unwrap();
    let qp = rig.qp(QpType::Rc);
    assert_eq!(refusal(rig.adapter.dealloc_pd(rig.pd)), "16: PD 1 is still used by MR 1 and QP 0x48");
    assert_eq!(refusal(rig.adapter.destroy_cq(rig.cq)), "16: CQ 1 is still used by QP 0x48");

    rig.adapter.destroy_qp(qp).unwrap();
    rig.adapter.destroy_cq(rig.cq).unwrap();
    assert_eq!(refusal(rig.adapter.dealloc_pd(rig.pd)), "16: PD 1 is still used by MR 1");
    rig.adapter.dereg_mr(mr).unwrap();
    rig.adapter.dealloc_pd(rig.pd).unwrap();
    assert_eq!(rig.adapter.close_device(rig.context), Ok(vec![]));
    assert_eq!(refusal(rig.adapter.destroy_qp(qp)), "22: there is no QP 0x48");
}

#[test]
fn a_long_list_of_users_is_cut_short() {
    let mut rig = Rig::mlx5();
    for _ in 0..7 {
        rig.qp(QpType::Ud);
    }
    let expected = "16: CQ 1 is still used by QP 0x48, QP 0x49, QP 0x4a, QP 0x4b and 3 more";
    assert_eq!(refusal(rig.adapter.destroy_cq(rig.cq)), expected);
}

#[test]
fn closing_a_context_takes_its_objects_and_no_others() {
    let mut rig = Rig::mlx5();
    let (mr, qp) = (rig.register(Access::empty()).unwrap(), rig.qp(QpType::Rc));
    let other = rig.adapter.open_device().unwrap();
    let other_pd = rig.adapter.alloc_pd(other).unwrap();
    let foreign = rig.adapter.create_qp(other_pd, QpInit::new(QpType::Rc, rig.cq, SMALL));
    assert_eq!(refusal(foreign), "22: CQ 1 and PD 2 belong to different contexts");

    assert_eq!(
        rig.adapter.close_device(rig.context),
        Ok(vec![mr.into(), qp.into(), rig.pd.into(), rig.cq.into()])
    );
    assert_eq!(rig.adapter.objects(), [other.into(), other_pd.into()]);
}

#[test]
fn objects_are_listed_after_their_parents() {
    let mut rig = Rig::mlx5();
    rig.qp(QpType::Uc);
    rig.register(Access::LOCAL_WRITE).unwrap();
    let names: Vec<String> = rig.adapter.objects().iter().map(Object::to_string).collect();
    assert_eq!(names, ["context 1", "PD 1", "MR 1", "CQ 1", "QP 0x48"]);
}

#[test]
fn a_clone_goes_its_own_way() {
    let mut rig = Rig::mlx5();
    let qp = rig.qp(QpType::Rc);
    let before = rig.adapter.clone();
    assert_eq!(fingerprint::of(&before), fingerprint::of(&rig.adapter));
    rig.adapter.destroy_qp(qp).unwrap();
    assert_ne!(fingerprint::of(&before), fingerprint::of(&rig.adapter));
    assert!(before.query_qp(qp).is_ok());
}

#[test]
fn a_bad_registration_names_its_flag_or_length() {
    let mut rig = Rig::mlx5();
    assert_eq!(
        refusal(rig.register(Access::REMOTE_WRITE | Access::REMOTE_READ)),
        "22: access has IBV_ACCESS_REMOTE_WRITE, so it must also have IBV_ACCESS_LOCAL_WRITE"
    );
    let unknown = rig.register(Access::from_bits_retain(0x1001));
    assert_eq!(refusal(unknown), "22: access has 0x1000, which cannot be used here");
    assert!(rig.register(Access::from_bits_retain(1 << 21) | Access::RELAXED_ORDERING).is_ok());
    for length in [0, u64::MAX, u64::MAX - 0x1000] {
        let region = Region { address: 0x1000, length, access: Access::empty() };
        assert_eq!(rig.adapter.reg_mr(rig.pd, region), Err(Refusal::BadRange { address: 0x1000, length }));
    }
}

#[test]
fn a_key_is_not_given_out_again() {
    let mut rig = Rig::mlx5();
    let keys = [(); 2].map(|()| {
        let mr = rig.register(Access::REMOTE_READ).unwrap();
        let key = rig.adapter.mr(mr).unwrap().rkey;
        rig.adapter.dereg_mr(mr).unwrap();
        key
    });
    assert_ne!(keys[0], keys[1]);
}
