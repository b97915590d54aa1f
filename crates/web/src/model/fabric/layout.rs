//! Lays a subnet out in tiers. A switch is a box that holds its adapters, so only links between switches are lines.

use std::collections::{BTreeMap, VecDeque};

use engine::subnet::CableEnd;

use super::Fabric;

const MARGIN: u32 = 10;
const PADDING: u32 = 5;
const GAP: u32 = 10;
const TITLE_HEIGHT: u32 = 22;
const BETWEEN_TIERS: u32 = 84;
/// What a link between neighbours in a tier needs above them.
const ARCH: u32 = 36;
/// With more adapters, the boxes only count them.
const MOST_CHIPS: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Named,
    /// An adapter is a small square.
    Compact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug)]
pub(crate) struct Group {
    /// `None` for the adapters that are on no switch.
    pub switch: Option<usize>,
    pub rect: Rect,
    pub adapters: Vec<CableEnd>,
    /// Where each of them is, unless there are too many to draw.
    pub chips: Vec<Rect>,
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub width: u32,
    pub height: u32,
    pub groups: Vec<Group>,
    /// How many cables join each pair of switches, the lower number first.
    pub trunks: BTreeMap<[usize; 2], usize>,
    group_of: BTreeMap<usize, usize>,
}

impl Layout {
    /// A tier is spread out over at least `room`.
    pub fn new(fabric: &Fabric, style: Style, room: u32) -> Layout {
        let mut layout = Layout::unplaced(fabric);
        let has_chips = layout.groups.iter().map(|group| group.adapters.len()).sum::<usize>() <= MOST_CHIPS;
        layout.groups.iter_mut().for_each(|group| group.arrange(style, has_chips));
        let tiers = layout.tiers();
        let needed =
            |tier: &Vec<usize>| tier.iter().map(|&at| layout.groups[at].rect.width + GAP).sum::<u32>();
        let needs: Vec<u32> = tiers.iter().map(needed).collect();
        let width = needs.iter().copied().fold(room.saturating_sub(2 * MARGIN), u32::max);
        let is_top = |switch| tiers.last().is_some_and(|top| top.contains(&layout.group_of[switch]));
        let has_arch = layout.trunks.keys().any(|pair| pair.iter().all(is_top));
        let mut y = MARGIN + if has_arch { ARCH } else { 0 };
        for (tier, needed) in tiers.iter().zip(needs).rev() {
            let spacing = GAP + (width - needed) / tier.len().max(1) as u32;
            let (mut x, mut height) = (MARGIN + spacing / 2, 0);
            for &at in tier {
                let group = &mut layout.groups[at];
                for rect in group.chips.iter_mut().chain([&mut group.rect]) {
                    (rect.x, rect.y) = (rect.x + x, rect.y + y);
                }
                (x, height) = (x + group.rect.width + spacing, height.max(group.rect.height));
            }
            (layout.height, y) = (y + height + MARGIN, y + height + BETWEEN_TIERS);
        }
        Layout { width: width + 2 * MARGIN, ..layout }
    }

    fn unplaced(fabric: &Fabric) -> Layout {
        let group = |switch, adapters| Group { switch, adapters, rect: Rect::default(), chips: Vec::new() };
        let (mut groups, mut trunks, mut loose) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (node, own) in fabric.nodes.iter().enumerate() {
            let peers = own.ports.iter().filter_map(|port| Some((port.number, port.cable.as_ref()?.0)));
            let (to_switches, to_adapters): (Vec<_>, Vec<_>) =
                peers.partition(|(_, far)| fabric.nodes[far.node].is_switch);
            if own.is_switch {
                for (_, far) in to_switches.into_iter().filter(|(_, far)| node < far.node) {
                    *trunks.entry([node, far.node]).or_default() += 1;
                }
                groups.push(group(Some(node), to_adapters.into_iter().map(|(_, far)| far).collect()));
            } else {
                loose.extend(to_adapters.into_iter().map(|(port, _)| CableEnd { node, port }));
                loose.extend(own.ports.is_empty().then_some(CableEnd { node, port: 1 }));
            }
        }
        groups.extend((!loose.is_empty()).then(|| group(None, loose)));
        let group_of =
            groups.iter().enumerate().filter_map(|(at, group)| Some((group.switch?, at))).collect();
        Layout { width: 0, height: 0, groups, trunks, group_of }
    }

    /// The groups of each tier, from the bottom up. The leaves are the switches with the most adapters of which no
    /// two are joined, since a spine may have a few adapters too. The others rise with their distance from a leaf.
    fn tiers(&self) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.groups.len()];
        for [one, other] in self.trunks.keys().map(|pair| pair.map(|switch| self.group_of[&switch])) {
            neighbours[one].push(other);
            neighbours[other].push(one);
        }
        let mut by_size: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (at, group) in self.groups.iter().enumerate().filter(|(_, group)| !group.adapters.is_empty()) {
            by_size.entry(group.adapters.len()).or_default().push(at);
        }
        let (mut levels, mut queue) = (vec![None; self.groups.len()], VecDeque::new());
        for at in by_size.into_values().rev().flatten() {
            if neighbours[at].iter().all(|&other| levels[other].is_none()) {
                levels[at] = Some(0);
                queue.push_back((at, 0));
            }
        }
        while let Some((at, level)) = queue.pop_front() {
            for &other in &neighbours[at] {
                if levels[other].is_none() {
                    levels[other] = Some(level + 1);
                    queue.push_back((other, level + 1));
                }
            }
        }
        let mut tiers = vec![Vec::new(); levels.iter().flatten().max().map_or(1, |top| top + 1)];
        levels.iter().enumerate().for_each(|(at, level)| tiers[level.unwrap_or(0)].push(at));
        tiers
    }

    pub fn rect_of(&self, switch: usize) -> Option<Rect> {
        Some(self.groups[*self.group_of.get(&switch)?].rect)
    }

    pub fn chips(&self) -> impl Iterator<Item = (CableEnd, Rect)> {
        self.groups.iter().flat_map(|group| group.adapters.iter().copied().zip(group.chips.iter().copied()))
    }

    /// A switch's box, or the chip of each of an adapter's ports.
    pub fn rects_of(&self, node: usize) -> Vec<Rect> {
        let chips = self.chips().filter(|(end, _)| end.node == node).map(|(_, rect)| rect);
        self.rect_of(node).into_iter().chain(chips).collect()
    }

    /// The node that is drawn at a point.
    pub fn node_at(&self, x: u32, y: u32) -> Option<usize> {
        let is_hit = |rect: &Rect| {
            (rect.x..=rect.x + rect.width).contains(&x) && (rect.y..=rect.y + rect.height).contains(&y)
        };
        let chip = self.chips().find(|(_, rect)| is_hit(rect)).map(|(end, _)| end.node);
        chip.or_else(|| self.groups.iter().find(|group| is_hit(&group.rect))?.switch)
    }

    /// The SVG path between two switches. Empty if either is none.
    pub fn line(&self, pair: [usize; 2]) -> String {
        let [Some(one), Some(other)] = pair.map(|switch| self.rect_of(switch)) else { return String::new() };
        let [upper, lower] = if one.y <= other.y { [one, other] } else { [other, one] };
        let [from, to] = [upper, lower].map(|rect| rect.x + rect.width / 2);
        if upper.y == lower.y {
            format!(
                "M{from} {0}Q{1} {2} {to} {0}",
                upper.y,
                (from + to) / 2,
                i64::from(upper.y) - 2 * i64::from(ARCH)
            )
        } else {
            format!("M{from} {}L{to} {}", upper.y + upper.height, lower.y)
        }
    }
}

impl Group {
    /// Sizes the box and places its chips, as if it stood at the origin.
    fn arrange(&mut self, style: Style, has_chips: bool) {
        let count = if has_chips { self.adapters.len() as u32 } else { 0 };
        let (width, height, columns, least_width) = match style {
            Style::Named => (70, 18, if count > 6 { count.div_ceil(20).max(2) } else { 1 }, 96),
            Style::Compact => (10, 10, count.div_ceil(16).max(3), 0),
        };
        let inner = (columns * (width + 2) - 2).max(least_width);
        let width = (inner + 2) / columns - 2;
        let chip = |index: u32| Rect {
            x: PADDING + index % columns * (width + 2),
            y: TITLE_HEIGHT + index / columns * (height + 2),
            width,
            height,
        };
        self.chips = (0..count).map(chip).collect();
        let below =
            if self.adapters.is_empty() { 0 } else { count.div_ceil(columns).max(1) * (height + 2) + 3 };
        self.rect = Rect { x: 0, y: 0, width: inner + 2 * PADDING, height: TITLE_HEIGHT + below };
    }
}
