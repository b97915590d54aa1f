//! The sizing lesson against figures worked out independently of the lab, with gcc on x86-64.

use rdma_lab_engine::{Band, RangeMap, Session, Verdict, ViolationKind};

use crate::{built_in, check, code, edited, ending, found, play, setup, start};

const LESSON: &str = "qp-cap-overflow";
const SCENARIO: &str = "any-request";
const MIN: i64 = i32::MIN as i64;

/// The last value that the code stored in `target`.
fn stored(session: &Session, target: &str) -> Option<i64> {
    let mut stores = session.steps().iter().flat_map(|step| &step.stores);
    stores.rfind(|store| store.target == target).map(|store| store.value.parse().unwrap())
}

#[test]
fn the_original_computes_the_recorded_sizes() {
    // Type, inline; max_gs, size; shift and buf_size unless it hangs; inline reported if the QP is made.
    type Row = (&'static str, u32, i64, i64, Option<(i64, i64)>, Option<i64>);
    const ROWS: &[Row] = &[
        ("rc", 0, 1, 64, Some((6, 128)), Some(28)),
        ("rc", 12, 1, 64, Some((6, 128)), Some(28)),
        ("rc", 13, 2, 80, Some((7, 256)), Some(92)),
        ("rc", 28, 2, 80, Some((7, 256)), Some(92)),
        ("rc", 76, 5, 128, Some((7, 256)), Some(92)),
        ("rc", 77, 6, 144, Some((8, 512)), Some(220)),
        ("rc", 460, 29, 512, Some((9, 1024)), Some(476)),
        ("rc", 972, 61, 1024, Some((10, 2048)), Some(988)),
        ("rc", 973, 62, 1040, Some((11, 4096)), None),
        ("rc", 1024, 65, 1088, Some((11, 4096)), None),
        ("rc", 1025, 65, 1088, Some((11, 4096)), None),
        ("rc", 1_048_576, 65_537, 1_048_640, Some((21, 4_194_304)), None),
        ("rc", 536_870_860, 33_554_429, 0x2000_0000, Some((29, 1 << 30)), None),
        ("rc", 536_870_861, 33_554_430, 0x2000_0010, Some((30, MIN)), None),
        ("rc", 1_073_741_772, 67_108_861, 0x4000_0000, Some((30, MIN)), None),
        ("rc", 1_073_741_773, 67_108_862, 0x4000_0010, None, None),
        ("rc", 1_075_060_724, 67_191_296, 0x4014_2030, None, None),
        ("rc", 2_147_483_580, 134_217_724, 0x7FFF_FFF0, None, None),
        ("rc", 2_147_483_596, 134_217_725, MIN, Some((6, 128)), None),
        ("rc", 4_294_967_244, 268_435_453, 0, Some((6, 128)), None),
        ("rc", 4_294_967_295, 268_435_457, 64, Some((6, 128)), Some(28)),
        ("ud", 0, 1, 80, Some((7, 256)), Some(60)),
    ];
    let lesson = built_in(LESSON);
    // The last column supposes that the kernel agrees, which for 972 bytes it does not.
    let kernel_agrees = edited(code(&lesson, "original"), "ibv_cmd_create_qp(pd, qp, attr)", "0");
    for &(qp_type, inline, max_gs, size, layout, reported) in ROWS {
        let inputs = [("qp_type", qp_type), ("max_inline_data", &inline.to_string())];
        let run = play(start(&lesson, SCENARIO, code(&lesson, "original"), &inputs));
        assert_eq!(
            (stored(&run, "sq->max_gs"), stored(&run, "sq->size")),
            (Some(max_gs), Some(size)),
            "{inline}"
        );
        assert_eq!(stored(&run, "sq->wqe_shift").zip(stored(&run, "qp->buf_size")), layout, "{inline}");
        let hangs = ending(&run).is_some_and(|violation| violation.kind == ViolationKind::Hang);
        assert_eq!(hangs, layout.is_none(), "{inline}");
        if reported.is_some() {
            let made = play(start(&lesson, SCENARIO, &kernel_agrees, &inputs));
            assert_eq!(stored(&made, "cap->max_inline_data"), reported, "{inline}");
        }
    }
}

#[test]
fn the_shipped_fix_passes_1024_on_to_the_kernel_and_refuses_1025() {
    let lesson = built_in(LESSON);
    let output = |inline| {
        play(start(&lesson, SCENARIO, code(&lesson, "shipped"), &[("max_inline_data", inline)])).output()
    };
    assert_eq!(output("940"), "the QP was made\n");
    assert_eq!(output("1024"), "kernel: refused, too much inline data\nthe QP was refused\n");
    assert_eq!(output("1025"), "the QP was refused\n");
}

fn map(variant: &str, axis: &str, inputs: &[(&str, &str)]) -> Vec<Band> {
    let lesson = built_in(LESSON);
    let setup = setup(&lesson, SCENARIO, code(&lesson, variant), inputs);
    let mut map = RangeMap::new(&lesson, &setup, axis).unwrap();
    std::iter::repeat_with(|| map.run(100_000)).flatten().next().unwrap()
}

fn spans(bands: &[Band]) -> Vec<(u64, u64, &str)> {
    bands.iter().map(|band| (band.from, band.to, band.class.as_str())).collect()
}

fn hanging(bands: &[Band]) -> Vec<(u64, u64)> {
    bands.iter().filter(|band| band.class == "hangs").map(|band| (band.from, band.to)).collect()
}

#[test]
fn the_map_of_the_original_has_the_recorded_boundaries() {
    let bands = map("original", "max_inline_data", &[]);
    assert_eq!(
        spans(&bands),
        [
            (0, 940, "works"),
            (941, 536_870_860, "absurd size"),
            (536_870_861, 1_073_741_772, "wraps"),
            (1_073_741_773, 2_147_483_580, "hangs"),
            (2_147_483_581, 4_294_967_228, "wraps"),
            (4_294_967_229, 4_294_967_276, "wraps"),
            (4_294_967_277, 4_294_967_295, "wraps"),
        ]
    );
    assert_eq!(
        hanging(&map("original", "max_inline_data", &[("qp_type", "ud")])),
        [(1_073_741_757, 2_147_483_564)]
    );
}

#[test]
fn the_map_follows_the_code() {
    assert_eq!(hanging(&map("unsigned-shift", "max_inline_data", &[])), [(2_147_483_597, 4_294_967_228)]);
    assert_eq!(hanging(&map("inline-only", "max_send_sge", &[("max_inline_data", "0")]))[0].0, 67_108_862);
    let shipped = map("shipped", "max_inline_data", &[]);
    assert_eq!(
        spans(&shipped),
        [(0, 940, "works"), (941, 1024, "absurd size"), (1025, 4_294_967_295, "refused")]
    );
}

#[test]
fn each_wrong_fix_fails_with_the_input_that_breaks_it() {
    let lesson = built_in(LESSON);
    for (variant, input, value, reason) in [
        ("original", "max_inline_data", 1_075_060_724_u64, "`mthca_create_qp` has not returned"),
        ("unsigned-shift", "max_inline_data", 134_217_677, "tried to allocate 536870912 bytes"),
        ("bounded-loop", "max_inline_data", 1_075_060_724, "tried to allocate"),
        ("size-limit", "max_inline_data", 4_294_967_277, "less than was asked: `max_inline_data` is 28"),
        ("inline-only", "max_send_sge", 8_388_606, "tried to allocate 536870912 bytes"),
        ("signed-compare", "max_inline_data", 4_294_967_277, "less than was asked"),
        ("silent-clamp", "max_inline_data", 1_075_060_724, "less than was asked"),
        ("refuse-everything", "max_inline_data", 0, "within the device's limits, but it was refused"),
    ] {
        let report = check(&lesson, SCENARIO, code(&lesson, variant));
        assert!(report.summary.contains(reason), "{variant}: {}", report.summary);
        assert!(report.summary.contains(&format!("`{input}` = {value}")), "{variant}: {}", report.summary);
    }
}

#[test]
fn a_grant_without_room_or_a_refusal_that_leaks_is_found() {
    let lesson = built_in(LESSON);
    for (from, to, kind) in [
        ("1 << rq->wqe_shift < rq->size", "0", ViolationKind::Requirement),
        ("align(qp->buf_size, PAGE_SIZE)", "PAGE_SIZE", ViolationKind::Memory),
        ("        free(qp->buf);\n", "", ViolationKind::Leak),
        ("    return qp;\n", "", ViolationKind::Uninitialised),
    ] {
        assert_eq!(
            found(&check(&lesson, SCENARIO, &edited(code(&lesson, "shipped"), from, to))),
            Some(kind),
            "{from}"
        );
    }
}

#[test]
fn a_fix_by_wide_arithmetic_and_no_loop_is_verified() {
    let fix = r#"#include "mthca.h"
        static int shift_for(uint64_t size) { return size <= 64 ? 6 : 64 - __builtin_clzll(size - 1); }
        struct mthca_qp *mthca_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
            struct ibv_qp_cap *cap = &attr->cap;
            uint64_t data = DATA_SEG * cap->max_send_sge, copied = INLINE_HDR + cap->max_inline_data;
            int send = shift_for(NEXT_SEG + UD_SEG + (data > copied ? data : copied));
            int recv = shift_for(NEXT_SEG + DATA_SEG * cap->max_recv_sge);
            if (send > 16 || recv > 16) return NULL;
            uint64_t offset = (uint64_t)cap->max_recv_wr << recv;
            uint64_t total = offset + ((uint64_t)cap->max_send_wr << send);
            if (total > 1 << 28) return NULL;
            struct mthca_qp *qp = malloc(sizeof *qp);
            *qp = (struct mthca_qp){ .sq.wqe_shift = send, .rq.wqe_shift = recv, .send_wqe_offset = offset };
            if (ibv_cmd_create_qp(pd, qp, attr)) { free(qp); return NULL; }
            qp->buf = malloc(total);
            return qp;
        }"#;
    let report = check(&built_in(LESSON), SCENARIO, fix);
    assert_eq!(report.verdict, Verdict::Verified, "{}", report.summary);
}
