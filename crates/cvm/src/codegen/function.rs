//! The state of generating one function: its registers, labels and objects.

use std::collections::BTreeMap;

use super::Unit;
use crate::bytecode::{Code, Object, Op, Reg, Scope};
use crate::hir::{self, Definition, LabelId, LocalId, ScopeId};
use crate::memory::Shape;
use crate::program::{Home, Local};
use crate::source::Span;
use crate::types::{Scalar, TypeId, TypeKind};

/// Variables and intermediate values in one function.
pub(super) const MAX_REGISTERS: usize = 60_000;

/// A place in the code. The labels of the tree keep their numbers.
#[derive(Clone, Copy)]
pub(super) struct Label(pub u32);

/// What is only known once the whole function has been seen.
#[derive(Clone, Default, PartialEq)]
struct Plan {
    /// By local: its address is used for more than reaching its own parts.
    escapes: Vec<bool>,
    buffers: Vec<Buffer>,
    uses_alloca: bool,
}

/// An unnamed object for a struct that is passed or returned.
#[derive(Clone, Copy, PartialEq)]
struct Buffer {
    scope: ScopeId,
    size: u64,
    span: Span,
}

pub(super) struct Generator<'a, 'u> {
    pub unit: &'a mut Unit<'u>,
    pub definition: &'a Definition,
    pub code: Code,
    /// The first register that is not in use.
    pub next: usize,
    pub scope: ScopeId,
    /// What each enclosing `Update` loaded.
    pub current: Vec<Reg>,
    /// Declared by this statement, so no other thread can know its address yet.
    pub fresh: Option<LocalId>,
    /// No label has been passed since the present scope was entered, so its objects are as they were made.
    pub pristine: bool,
    plan: Plan,
    found: Plan,
    /// By scope of the tree: the innermost scope around it that owns memory.
    owners: Vec<u32>,
    positions: Vec<u32>,
    /// Jumps that change scope go through one of these: its own label, the scope, the real target.
    detours: Vec<(Label, u32, Label, Span)>,
    busy_buffers: Vec<usize>,
    spare_buffers: BTreeMap<(ScopeId, u64), Vec<usize>>,
}

/// A function is generated until the plan that it was generated with is the one that it needs. That takes up
/// to three rounds: a struct that turns out to escape needs a buffer to be returned from.
/// Gives `None` if it needs more than [`MAX_REGISTERS`].
pub(super) fn generate(unit: &mut Unit<'_>, definition: &Definition) -> Option<Code> {
    let mut plan = Plan { escapes: vec![false; definition.locals.len()], ..Plan::default() };
    loop {
        let (code, found) = Generator::new(unit, definition, plan.clone()).run()?;
        if found == plan {
            return Some(code);
        }
        plan = found;
    }
}

impl<'a, 'u> Generator<'a, 'u> {
    fn new(unit: &'a mut Unit<'u>, definition: &'a Definition, plan: Plan) -> Self {
        let locals = definition.locals.len();
        let variables = locals + usize::from(definition.variadic) + plan.buffers.len();
        let unnamed_arguments = definition.variadic.then_some(locals as Reg);
        Generator {
            unit,
            definition,
            code: Code { variables, registers: variables, unnamed_arguments, ..Code::default() },
            next: variables,
            scope: ScopeId(0),
            current: Vec::new(),
            fresh: None,
            pristine: true,
            plan,
            found: Plan { escapes: vec![false; locals], ..Plan::default() },
            owners: Vec::new(),
            positions: vec![0; definition.labels.len()],
            detours: Vec::new(),
            busy_buffers: Vec::new(),
            spare_buffers: BTreeMap::new(),
        }
    }

    fn run(mut self) -> Option<(Code, Plan)> {
        self.lay_out_scopes();
        let definition = self.definition;
        for parameter in 0..definition.parameters {
            self.show(LocalId(parameter as u32));
        }
        self.show_statics();
        self.statements(&definition.body);
        for (label, scope, target, span) in std::mem::take(&mut self.detours) {
            self.bind(label);
            self.emit(Op::Scope { scope }, span);
            self.jump(target, span);
        }
        // It never runs, but gives every instruction a successor.
        self.emit(Op::ReturnNothing, self.code.spans.last().copied().unwrap_or_default());
        self.resolve_labels();
        (self.code.registers <= MAX_REGISTERS).then_some((self.code, self.found))
    }

    fn lay_out_scopes(&mut self) {
        let mut objects: Vec<Vec<Object>> = self.definition.scopes.iter().map(|_| Vec::new()).collect();
        for (index, local) in self.definition.locals.iter().enumerate() {
            let scalar = self.unit.types.scalar(local.ty);
            let is_parameter = index < self.definition.parameters;
            // A struct parameter is the caller's copy.
            if self.in_memory(local) && (scalar.is_some() || !is_parameter) {
                let (size, name) = (self.unit.types.size(local.ty), local.name.clone());
                objects[local.scope.index()].push(Object {
                    register: index as Reg,
                    shape: Shape { size: size.unwrap_or(0), alignment: local.align, name, site: local.span },
                    variable_length: size.is_none(),
                    parameter: scalar.filter(|_| is_parameter),
                });
            }
        }
        for (index, buffer) in self.plan.buffers.iter().enumerate() {
            let (register, shape) = (self.buffer_register(index), Shape::unnamed(buffer.size, buffer.span));
            objects[buffer.scope.index()].push(Object {
                register,
                shape,
                variable_length: false,
                parameter: None,
            });
        }
        self.code.has_frame = self.definition.variadic || self.plan.uses_alloca || !objects[0].is_empty();
        let needs_root = self.code.has_frame || objects.iter().any(|o| !o.is_empty());
        for (scope, objects) in self.definition.scopes.iter().zip(objects) {
            let parent = scope.parent.map_or(0, |parent| self.owners[parent.index()]);
            if !objects.is_empty() || (self.owners.is_empty() && needs_root) {
                self.owners.push(self.code.scopes.len() as u32);
                self.code.scopes.push(Scope { parent, objects });
            } else {
                self.owners.push(parent);
            }
        }
    }

    fn resolve_labels(&mut self) {
        let jumps = self.code.ops.iter_mut().filter_map(Op::target_mut);
        let cases = (self.code.switches.iter_mut())
            .flat_map(|table| table.cases.iter_mut().map(|case| &mut case.2).chain([&mut table.default]));
        for target in jumps.chain(cases) {
            *target = self.positions[*target as usize];
        }
    }

    pub(super) fn emit(&mut self, op: Op, span: Span) {
        self.code.ops.push(op.special());
        self.code.spans.push(span);
    }

    pub(super) fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }

    pub(super) fn label(&mut self) -> Label {
        self.positions.push(0);
        Label(self.positions.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.positions[label.0 as usize] = self.here();
    }

    pub(super) fn jump(&mut self, target: Label, span: Span) {
        self.emit(Op::Jump { target: target.0 }, span);
    }

    /// Where to jump from the present scope to arrive at `label` with the right objects alive.
    pub(super) fn route(&mut self, label: LabelId, span: Span) -> Label {
        let scope = self.owners[self.definition.labels[label.index()].index()];
        if scope == self.owners[self.scope.index()] {
            return Label(label.0);
        }
        let detour = self.label();
        self.detours.push((detour, scope, Label(label.0), span));
        detour
    }

    pub(super) fn change_scope(&mut self, to: ScopeId) {
        let scope = self.owners[to.index()];
        if scope != self.owners[self.scope.index()] {
            self.emit(Op::Scope { scope }, self.code.spans.last().copied().unwrap_or_default());
        }
        self.scope = to;
    }

    pub(super) fn temporary(&mut self) -> Reg {
        self.next += 1;
        self.code.registers = self.code.registers.max(self.next);
        (self.next - 1) as Reg
    }

    /// Frees the registers from `mark` on, and picks the one for a result.
    pub(super) fn result(&mut self, mark: usize, wanted: Option<Reg>) -> Reg {
        self.next = mark;
        wanted.unwrap_or_else(|| self.temporary())
    }

    /// The register that points to `size` bytes which are free until the statement ends.
    pub(super) fn buffer(&mut self, size: u64, span: Span) -> Reg {
        let spare = self.spare_buffers.get_mut(&(self.scope, size)).and_then(Vec::pop);
        let index = spare.unwrap_or_else(|| {
            self.found.buffers.push(Buffer { scope: self.scope, size, span });
            self.found.buffers.len() - 1
        });
        self.busy_buffers.push(index);
        self.buffer_register(index)
    }

    fn buffer_register(&self, index: usize) -> Reg {
        (self.definition.locals.len() + usize::from(self.definition.variadic) + index) as Reg
    }

    /// Runs `generate`, then frees every register and buffer it took.
    pub(super) fn self_contained(&mut self, generate: impl FnOnce(&mut Self)) {
        let (registers, buffers) = (self.next, self.busy_buffers.len());
        generate(self);
        self.next = registers;
        for index in self.busy_buffers.drain(buffers..) {
            let buffer = self.found.buffers[index];
            self.spare_buffers.entry((buffer.scope, buffer.size)).or_default().push(index);
        }
    }

    pub(super) fn local(&self, id: LocalId) -> &'a hir::Local {
        &self.definition.locals[id.index()]
    }

    pub(super) fn in_memory(&self, local: &hir::Local) -> bool {
        local.address_taken || self.is_aggregate(local.ty)
    }

    pub(super) fn mark_escaped(&mut self, local: LocalId) {
        self.found.escapes[local.index()] = true;
        self.fresh.take_if(|fresh| *fresh == local);
    }

    pub(super) fn may_be_shared(&self, local: LocalId) -> bool {
        self.plan.escapes[local.index()] && self.fresh != Some(local)
    }

    pub(super) fn mark_alloca(&mut self) {
        self.found.uses_alloca = true;
    }

    /// Lists a variable for the debugger, from here until its block ends.
    pub(super) fn show(&mut self, id: LocalId) {
        let local = self.local(id);
        let Some(name) = local.name.clone() else { return };
        let home =
            if self.in_memory(local) { Home::Memory(id.0 as Reg) } else { Home::Register(id.0 as Reg) };
        self.code.locals.push(Local { name, ty: local.ty, home, visible: self.here()..u32::MAX });
    }

    pub(super) fn show_statics(&mut self) {
        for &id in &self.definition.scopes[self.scope.index()].statics {
            let global = &self.unit.globals[id.index()];
            let (name, visible) = (global.name.clone(), self.here()..u32::MAX);
            self.code.locals.push(Local { name, ty: global.ty, home: Home::Static(id), visible });
        }
    }

    pub(super) fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Record(_) | TypeKind::Array(..))
    }

    /// How a register holds a value of this type. An aggregate is held by its address.
    pub(super) fn scalar(&self, ty: TypeId) -> Scalar {
        self.unit.types.scalar(ty).unwrap_or(Scalar::U64)
    }

    pub(super) fn size(&self, ty: TypeId) -> u64 {
        self.unit.types.size(ty).unwrap_or(0)
    }
}
