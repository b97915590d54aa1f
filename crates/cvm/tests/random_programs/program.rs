//! A whole program: its types, globals and functions.

use std::rc::Rc;

use crate::place::Reach;
use crate::statement::Exits;
use crate::types::{INT, INTEGERS, PLAIN_INTEGERS, Record, SCALARS, Scalar, Type, UNSIGNED_LONG};
use crate::value::Value;

/// Roughly the most statements that one call in the program may lead to.
const MOST_WORK: u32 = 1500;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
    pub is_addressable: bool,
    /// Only its name leads to it, and only in this call.
    pub is_private: bool,
}

impl Variable {
    pub fn new(name: &str, ty: Type) -> Variable {
        Variable { name: name.to_owned(), ty, is_writable: true, is_addressable: true, is_private: false }
    }

    pub fn fixed(name: &str, ty: Type) -> Variable {
        Variable { is_writable: false, is_addressable: false, ..Variable::new(name, ty) }
    }
}

/// Functions of one signature, and a table of pointers to them. Their first parameter bounds their recursion.
#[derive(Clone)]
struct Family {
    table: String,
    members: Vec<String>,
    returns: Type,
    parameters: Vec<Type>,
    is_pure: bool,
    work: u32,
}

#[derive(Default)]
pub struct Generator {
    pub random: fastrand::Rng,
    /// The globals, then the locals in scope.
    pub variables: Vec<Variable>,
    pub globals: usize,
    /// A variable that the present expression may change once.
    pub spare: Option<Variable>,
    /// The function may change only its own locals, so that it can be called in any order.
    pub is_pure: bool,
    /// `None` where there may be no `return`.
    pub returns: Option<Type>,
    /// How often the present statement may run in one call, and how many have so far.
    pub repeats: u32,
    pub work: u32,
    /// Indices and calls within one another.
    pub nesting: u32,
    seed: u64,
    names: u32,
    /// The types that each have a global, to point to.
    anchored: Vec<Type>,
    families: Vec<Family>,
    text: String,
}

/// Defines `void run_<seed>(void)`. Every name at file scope holds the seed, so many programs can share a file.
pub fn generate(seed: u64) -> String {
    let mut generator =
        Generator { random: fastrand::Rng::with_seed(seed), seed, repeats: 1, ..Generator::default() };
    generator.program();
    generator.text
}

impl Generator {
    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn global_name(&mut self, stem: &str) -> String {
        format!("{}_{}", self.name(stem), self.seed)
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
    }

    fn program(&mut self) {
        for _ in 0..5 {
            let ty = Type::Scalar(self.pick(&SCALARS));
            self.global(ty.clone());
            self.anchored.push(ty);
        }
        for _ in 0..self.random.u8(1..4) {
            let ty = if self.one_in(4) { self.union() } else { self.structure() };
            self.global(ty.clone());
            self.anchored.push(ty);
        }
        for _ in 0..4 {
            let ty = self.object_type();
            self.global(ty);
        }
        for _ in 0..self.random.u8(1..4) {
            self.family();
        }
        (self.is_pure, self.returns, self.work) = (false, None, 0);
        self.line(&format!("static void run_{}(void) {{", self.seed));
        self.line("{");
        self.drill();
        self.line("}");
        self.variables.truncate(self.globals);
        for _ in 0..5 {
            self.call_statement();
        }
        self.block_items(3, &Exits::default());
        for global in self.variables.clone() {
            self.observe_variable(&global, 12);
        }
        self.line("}");
    }

    fn global(&mut self, ty: Type) {
        let (name, storage) = (self.global_name("g"), self.pick(&["", "static "]));
        let value = self.initialiser(&ty, Reach::Constant);
        self.line(&format!("{storage}{} = {value};", ty.declare(&name)));
        self.variables.push(Variable::new(&name, ty));
        self.globals += 1;
    }

    pub fn object_type(&mut self) -> Type {
        match self.random.u8(..10) {
            0 | 1 => {
                let element = self.object_type();
                let is_small = element.leaves("").len() < 12;
                if is_small { Type::Array(Rc::new(element), self.random.usize(1..5)) } else { element }
            }
            _ => self.passed_type(),
        }
    }

    fn passed_type(&mut self) -> Type {
        let anchored = self.anchored.clone();
        match self.random.u8(..8) {
            0 => Type::Pointer(Rc::new(self.pick(&anchored))),
            1 | 2 => self.pick(&anchored[anchored.len() - 2..]),
            _ => Type::Scalar(self.pick(&SCALARS)),
        }
    }

    fn structure(&mut self) -> Type {
        let (mut members, mut body, is_packed) = (Vec::new(), String::new(), self.one_in(4));
        for _ in 0..self.random.u8(1..7) {
            let declared = self.pick(INTEGERS);
            let ty = match self.random.u8(..5) {
                // The lab refuses a packed bit-field that touches nine bytes.
                0 | 1 => {
                    Type::BitField(Scalar { bits: self.random.u32(1..=declared.bits.min(57)), ..declared })
                }
                _ if is_packed => Type::Scalar(self.pick(&SCALARS)),
                _ => self.object_type(),
            };
            let name = self.name("m");
            let aligned = if self.one_in(16) { " __attribute__((aligned(8)))" } else { "" };
            let padding = self.pick(&["", "", "", "", "", " int : 0;", " unsigned char : 3;", " long : 13;"]);
            let member = format!("{}{aligned};{padding}", ty.declare(&name));
            let is_anonymous = ty.scalar().is_some() && self.one_in(6);
            body += &if is_anonymous { format!(" struct {{ {member} }};") } else { format!(" {member}") };
            members.push((name, ty));
        }
        let name = format!("struct {}", self.global_name("s"));
        let (before, attribute, after) = match (is_packed, self.random.bool()) {
            (true, true) => ("#pragma pack(push, 2)\n", "", "\n#pragma pack(pop)"),
            (true, false) => ("", " __attribute__((packed))", ""),
            (false, _) => ("", "", ""),
        };
        self.line(&format!("{before}{name} {{{body} }}{attribute};{after}"));
        Type::Record(Rc::new(Record { name, members, is_union: false, is_packed }))
    }

    /// Every member fills it, so that none is ever left with unspecified bytes.
    fn union(&mut self) -> Type {
        let mut members = Vec::new();
        for _ in 0..self.random.u8(2..4) {
            let scalar = self.pick(PLAIN_INTEGERS);
            let ty = match 64 / scalar.bits as usize {
                1 => Type::Scalar(scalar),
                length => Type::Array(Rc::new(Type::Scalar(scalar)), length),
            };
            members.push((self.name("m"), ty));
        }
        let name = format!("union {}", self.global_name("u"));
        let body: String = members.iter().map(|(name, ty)| format!(" {};", ty.declare(name))).collect();
        self.line(&format!("{name} {{{body} }};"));
        Type::Record(Rc::new(Record { name, members, is_union: true, is_packed: false }))
    }

    fn family(&mut self) {
        let returns = Some(self.passed_type()).filter(|ty| !matches!(ty, Type::Pointer(_)));
        let mut family = Family {
            table: self.global_name("table"),
            members: (0..self.random.u8(1..3)).map(|_| self.global_name("f")).collect(),
            returns: returns.unwrap_or(Type::Scalar(INT)),
            parameters: (0..self.random.u8(..5)).map(|_| self.passed_type()).collect(),
            is_pure: self.random.bool(),
            work: 0,
        };
        for name in family.members.clone() {
            self.function(&name, &family);
            family.work = family.work.max(self.work);
        }
        let types: String = family.parameters.iter().map(|ty| format!(", {}", ty.declare(""))).collect();
        let table = family.returns.declare(&format!("(*const {}[])(int{types})", family.table));
        self.line(&format!("static {table} = {{ {} }};", family.members.join(", &")));
        self.families.push(family);
    }

    fn function(&mut self, name: &str, family: &Family) {
        (self.is_pure, self.returns, self.work) = (family.is_pure, Some(family.returns.clone()), 1);
        let mut parameters = String::from("int depth");
        for ty in &family.parameters {
            let parameter = self.name("p");
            parameters += &format!(", {}", ty.declare(&parameter));
            self.variables.push(Variable::new(&parameter, ty.clone()));
        }
        self.line(&format!("static {} {{", family.returns.declare(&format!("{name}({parameters})"))));
        self.line("unsigned long sum = depth;");
        if self.one_in(3) {
            self.repeats = 3;
            let (result, arguments) = (self.name("r"), self.arguments(family));
            self.line(&format!(
                "if (depth > 0) {{ {} = {name}(depth - 1{arguments});",
                family.returns.declare(&result)
            ));
            self.observe_variable(&Variable::new(&result, family.returns.clone()), 2);
            self.line("}");
        }
        self.line("{");
        self.block_items(2, &Exits::default());
        self.line("}");
        let result = match family.returns.scalar() {
            Some(ty) => {
                let sum =
                    Value::any("sum".to_owned(), UNSIGNED_LONG).binary("^", &self.expression(2).integer());
                sum.expect("integers have an exclusive or").suited_to(ty).text
            }
            None => self.operand(&family.returns, Reach::Lasting),
        };
        self.line(&format!("return {result};\n}}"));
        self.variables.truncate(self.globals);
        self.repeats = 1;
    }

    fn arguments(&mut self, family: &Family) -> String {
        family.parameters.iter().map(|ty| format!(", {}", self.operand(ty, Reach::Any))).collect()
    }

    /// A call of an earlier function, directly or through its table.
    pub fn call(&mut self, must_be_pure: bool) -> Option<(String, Type)> {
        let family = self.random.choice(&self.families)?.clone();
        let work = self.work + self.repeats * family.work;
        if (must_be_pure && !family.is_pure) || work > MOST_WORK || self.nesting > 1 {
            return None;
        }
        self.work = work;
        self.nesting += 1;
        let callee = match self.random.u8(..4) {
            0 | 1 => self.pick(&family.members),
            form => {
                let index = self.expression(1);
                let entry =
                    format!("{}[{}]", family.table, self.below(index, family.members.len() as i128).text);
                if form == 2 { entry } else { format!("(*{entry})") }
            }
        };
        let call = format!("{callee}({}{})", self.random.u8(..3), self.arguments(&family));
        self.nesting -= 1;
        Some((call, family.returns))
    }
}
