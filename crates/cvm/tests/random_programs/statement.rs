//! Statements. Every loop has a counter that nothing else writes, so every program ends.

use std::rc::Rc;

use crate::place::{Place, Reach};
use crate::program::{Generator, Variable};
use crate::types::{DOUBLE, INT, Kind, PLAIN_INTEGERS, SCALARS, Scalar, Type};
use crate::value::Value;

/// Where the statement being made may jump to.
#[derive(Clone, Default)]
pub struct Exits {
    can_break: bool,
    can_continue: bool,
    labels: Vec<String>,
}

impl Generator {
    /// Some declarations and statements. What they leave in the new variables is observed.
    pub fn block_items(&mut self, depth: u32, exits: &Exits) {
        let (outer, mut exits) = (self.variables.len(), exits.clone());
        let label = self.one_in(4).then(|| self.name("end"));
        exits.labels.extend(label.clone());
        for _ in 0..self.random.u32(1..3 + 2 * depth) {
            if self.one_in(3) { self.declaration() } else { self.statement(depth, &exits) }
        }
        for variable in self.variables.split_off(outer) {
            self.observe_variable(&variable, 3);
        }
        if let Some(label) = label {
            self.line(&format!("{label}:;"));
        }
    }

    fn block(&mut self, head: &str, tail: &str, depth: u32, exits: &Exits) {
        self.line(&format!("{head} {{"));
        self.block_items(depth - 1, exits);
        self.line(&format!("}} {tail}"));
    }

    fn declaration(&mut self) {
        let name = self.name("v");
        let pointed =
            if self.one_in(3) { self.place(Reach::Any, &|place| place.is_addressable) } else { None };
        let mut variable = Variable::new(&name, self.object_type());
        let (prefix, value) = match (pointed, self.random.u8(..10)) {
            (Some(place), _) => {
                variable.ty = Type::Pointer(Rc::new(place.ty));
                ("", format!("&{}", place.text))
            }
            (_, 0) if !self.is_pure => ("static ", self.initialiser(&variable.ty, Reach::Constant)),
            (_, 1 | 2) if variable.ty.scalar().is_some_and(|ty| !ty.is_floating()) => {
                variable.is_addressable = false;
                (
                    self.pick(&["volatile ", "register ", "_Atomic "]),
                    self.initialiser(&variable.ty, Reach::Lasting),
                )
            }
            _ => {
                variable.is_private = self.random.bool();
                variable.is_addressable = !variable.is_private;
                ("", self.initialiser(&variable.ty, Reach::Lasting))
            }
        };
        self.line(&format!("{prefix}{} = {value};", variable.ty.declare(&name)));
        self.variables.push(variable);
    }

    fn statement(&mut self, depth: u32, exits: &Exits) {
        self.work += self.repeats;
        match self.random.u8(..if depth == 0 { 14 } else { 24 }) {
            0..6 => self.assignment(),
            6 | 7 => {
                let value = self.with_side_effect(|this| this.expression(4));
                self.observe(value);
            }
            8 => self.copy(),
            9 | 10 => self.call_statement(),
            11 if !self.is_pure => self.print(),
            11..14 => self.jump(exits),
            14..17 => {
                for head in &["if", "else if"][..self.random.usize(1..=2)] {
                    let condition = self.with_side_effect(|this| this.expression(2));
                    self.block(&format!("{head} ({})", condition.text), "", depth, exits);
                }
                if self.random.bool() {
                    self.block("else", "", depth, exits);
                }
            }
            17..20 => self.repetition(depth, exits),
            20 => self.switch(depth, exits),
            21 => self.walk(depth, exits),
            22 => {
                let (label, skips, enters) = (self.name("inside"), self.expression(1), self.expression(1));
                self.line(&format!("if ({}) goto {label};\nif ({}) {{", skips.text, enters.text));
                self.assignment();
                self.block(&format!("{label}:"), "}", depth, exits);
            }
            _ => self.run_time_array(depth),
        }
    }

    /// Takes a private local out of sight, so that one expression in `make` may change it.
    fn with_side_effect<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let private: Vec<usize> =
            (0..self.variables.len()).filter(|&at| self.variables[at].is_private).collect();
        let Some(at) = self.random.choice(private) else { return make(self) };
        let variable = self.variables.remove(at);
        self.spare = Some(variable.clone());
        let made = make(self);
        self.spare = None;
        self.variables.insert(at, variable);
        made
    }

    fn assignment(&mut self) {
        let update = self.with_side_effect(|this| {
            let place = this.place(Reach::Any, &|place| place.is_writable && place.ty.scalar().is_some())?;
            let depth = this.random.u32(..4);
            Some(Place { text: format!("({})", this.update(&place, depth)), ..place })
        });
        match update {
            // `sum` is not among the variables, so an update never touches it.
            Some(update) if !self.one_in(4) => self.observe(update.value()),
            Some(update) => self.line(&format!("{};", update.text)),
            None => self.line(";"),
        }
    }

    /// Short expressions that are sure to run and to be seen whole, which is where a small fault shows.
    pub fn drill(&mut self) {
        for ty in SCALARS {
            let (name, value) = (self.name("v"), self.typical(ty));
            self.line(&format!("{} {name} = {value};", ty.name));
            self.variables.push(Variable::new(&name, Type::Scalar(ty)));
        }
        for _ in 0..40 {
            let depth = self.random.u32(1..4);
            let value = self.operation(depth, Generator::expression);
            self.observe(value);
            if self.random.bool() {
                self.assignment();
            }
        }
    }

    fn copy(&mut self) {
        let is_copied =
            |place: &Place| place.is_writable && matches!(place.ty, Type::Record(_) | Type::Pointer(_));
        let Some(Place { text, ty, is_addressable, .. }) = self.place(Reach::Any, &is_copied) else { return };
        let line = match &ty {
            Type::Pointer(target) => {
                self.address(target, Reach::Lasting).map(|address| format!("{text} = {address};"))
            }
            _ if is_addressable && self.one_in(3) => {
                let source = self.address(&ty, Reach::Any);
                source.map(|source| format!("memmove(&{text}, {source}, sizeof({}));", ty.declare("")))
            }
            _ => Some(format!("{text} = {};", self.operand(&ty, Reach::Lasting))),
        };
        self.line(&line.unwrap_or_default());
    }

    /// The call is the whole initialiser, since it may change what any other operand reads.
    pub fn call_statement(&mut self) {
        let Some((call, ty)) = self.call(self.is_pure) else { return };
        let name = self.name("r");
        self.line(&format!("{{ {} = {call};", ty.declare(&name)));
        self.observe_variable(&Variable::new(&name, ty), 4);
        self.line("}");
    }

    fn jump(&mut self, exits: &Exits) {
        let jump = match self.random.u8(..7) {
            0 | 1 if exits.can_break => "break".to_owned(),
            2 | 3 if exits.can_continue => "continue".to_owned(),
            4 | 5 if !exits.labels.is_empty() => format!("goto {}", self.pick(&exits.labels)),
            6 if let Some(ty) = self.returns.clone() => {
                format!("return {}", self.operand(&ty, Reach::Lasting))
            }
            _ => return self.assignment(),
        };
        let condition = self.expression(1).integer();
        self.line(&format!("if ({} & 1) {jump};", condition.operand(5)));
    }

    fn repetition(&mut self, depth: u32, exits: &Exits) {
        let (name, ty, turns) = (self.name("i"), self.pick(PLAIN_INTEGERS), self.random.u32(1..5));
        let mut inner = Exits { can_break: true, can_continue: true, ..exits.clone() };
        let (counter, again) = (Type::Scalar(ty).declare(&name), self.name("again"));
        let (head, tail) = match self.random.u8(..6) {
            4 => {
                let entry = self.expression(1);
                let entry = self.below(entry, 3).text;
                self.line(&format!("{counter} = {turns}; switch ({entry}) {{ case 0: do {{"));
                self.assignment();
                ("default:".to_owned(), format!("}} while (--{name}); }}"))
            }
            0 | 1 => (format!("for ({counter} = 0; {name} < {turns}; {name}++)"), String::new()),
            2 => (format!("{counter} = {turns}; while ({name}-- > 0)"), String::new()),
            3 => (format!("{counter} = {turns}; do"), format!("while (--{name});")),
            _ => {
                inner = exits.clone();
                (format!("{counter} = 0; {again}:"), format!("if (++{name} != {turns}) goto {again};"))
            }
        };
        self.variables.push(Variable::fixed(&name, Type::Scalar(ty)));
        self.repeats *= turns;
        self.block(&head, &tail, depth, &inner);
        self.repeats /= turns;
        self.variables.pop();
    }

    /// A loop that moves a pointer through an array.
    fn walk(&mut self, depth: u32, exits: &Exits) {
        let place =
            self.place(Reach::Any, &|place| place.is_addressable && matches!(place.ty, Type::Array(..)));
        let Some(Place { text, ty: Type::Array(element, length), .. }) = place else { return };
        let (name, start, ty) = (self.name("w"), self.name("start"), Type::Pointer(element));
        self.line(&format!("typeof(&{text}[0]) {start} = {text};"));
        let head = match self.random.bool() {
            true => format!("for ({} = {start}; {name} < {start} + {length}; {name}++)", ty.declare(&name)),
            false => format!(
                "for ({} = {start} + {length}; {name} != {start} && ({name} -= 1);)",
                ty.declare(&name)
            ),
        };
        self.variables.push(Variable::fixed(&name, ty));
        self.repeats *= length as u32;
        self.block(&head, "", depth, &Exits { can_break: true, can_continue: true, ..exits.clone() });
        self.repeats /= length as u32;
        self.variables.pop();
    }

    fn switch(&mut self, depth: u32, exits: &Exits) {
        let subject = self.expression(2).integer();
        let subject =
            subject.binary("%", &Value::number(self.random.i128(2..7))).expect("the divisor is positive");
        let mut labels =
            ["case 0:", "case 1:", "case 2 ... 3:", "case -1: case 5:", "case -4 ... -2:", "default:"];
        self.random.shuffle(&mut labels);
        self.line(&format!("switch ({}) {{", subject.text));
        for label in &labels[..self.random.usize(1..5)] {
            let tail = self.pick(&["", "break;", "break;"]);
            self.block(label, tail, depth.min(2), &Exits { can_break: true, ..exits.clone() });
        }
        self.line("}");
    }

    /// A variable-length array, or one on the heap. Nothing jumps out, which would leak it.
    fn run_time_array(&mut self, depth: u32) {
        let (name, ty, least) = (self.name("a"), self.pick(&SCALARS), self.random.usize(1..5));
        let extra = self.expression(1);
        let length = format!("{least} + ({})", self.below(extra, 3).text);
        let fill = self.expression(1).suited_to(ty).text;
        let (form, mut element, scalar) = (self.random.u8(..3), Type::Scalar(ty), ty.name);
        self.line(&match form {
            0 => format!("{{ {scalar} *{name} = calloc({length}, sizeof({scalar})); *{name} = {fill};"),
            1 => format!(
                "{{ {scalar} {name}[{length}]; for (size_t at = 0; at < sizeof {name} / sizeof *{name}; at++) {name}[at] = {fill};"
            ),
            _ => {
                element = Type::Array(Rc::new(element), least);
                format!("{{ {scalar} {name}[{length}][{length}]; memset({name}, 0, sizeof {name}); **{name} = {fill};")
            }
        });
        let returns = self.returns.take();
        let array =
            Variable { is_addressable: false, ..Variable::new(&name, Type::Array(Rc::new(element), least)) };
        self.variables.push(array.clone());
        self.block("", "", depth, &Exits::default());
        self.variables.pop();
        self.observe_variable(&array, 4);
        self.returns = returns;
        self.line(&if form == 0 { format!("free({name}); }}") } else { "}".to_owned() });
    }

    fn print(&mut self) {
        let value = self.expression(2);
        let (size, conversions, value) = match (self.random.u8(..8), value.ty.is_floating()) {
            (0, _) => (
                "",
                "c",
                self.below(value, 26).binary("+", &Value::number(65)).expect("it is small").cast(INT),
            ),
            (1, _) => ("", "s", Value::any(format!("\"some text\" + ({})", self.below(value, 10).text), INT)),
            (2, _) | (_, true) => ("", "feEgGa", value.cast(DOUBLE)),
            _ => {
                let sizes = [("hh", 2), ("h", 4), ("", 6), ("l", 8), ("ll", 10), ("z", 8)];
                let (size, signed) = self.pick(&sizes);
                let ty: Scalar = SCALARS[signed + self.random.usize(..2)];
                (size, if ty.kind == Kind::Signed { "di" } else { "uxXo" }, value.cast(ty))
            }
        };
        let conversion = char::from(self.pick(conversions.as_bytes()));
        let allowed = match conversion {
            'c' | 's' => "-",
            'd' | 'i' => "-+ 0",
            'u' => "-0",
            'x' | 'X' | 'o' => "-0#",
            _ => "-+ 0#",
        };
        let mut format: String = allowed.chars().filter(|_| self.one_in(4)).collect();
        if self.random.bool() {
            format += &self.random.u8(1..24).to_string();
        }
        if conversion != 'c' && self.random.bool() {
            format += &format!(".{}", self.random.u8(..20));
        }
        self.line(&format!("printf(\"[%{format}{size}{conversion}]\\n\", {});", value.text));
    }

    /// Makes the program's output depend on at most this many of the variable's numbers.
    pub fn observe_variable(&mut self, variable: &Variable, most: usize) {
        let mut leaves = variable.ty.leaves(&variable.name);
        self.random.shuffle(&mut leaves);
        for (text, ty) in leaves.into_iter().take(most) {
            self.observe(Value::any(text, ty));
        }
    }

    fn observe(&mut self, value: Value) {
        let bits = if value.ty.is_floating() { format!("bits_of({})", value.text) } else { value.text };
        let site = self.name("");
        self.line(&if self.is_pure {
            format!("sum = sum * 31 + ({bits});")
        } else {
            format!("show({site}, {bits});")
        });
    }
}
