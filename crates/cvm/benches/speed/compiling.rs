//! Time and memory to compile programs of several shapes, at the usual size and far beyond it.

use std::collections::BTreeMap;
use std::process::Command;

use cvm::Options;

use crate::{fastest, support};

/// Tells a copy of this program to measure one cell, so that the peak memory is that cell's alone.
pub const ONE_CELL: &str = "--compile";

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];

/// `@` stands for a number. The repeated parts come to as many lines as are asked for.
struct Shape {
    name: &'static str,
    /// What comes first, what is repeated, and what comes last, before `main`.
    declarations: [&'static str; 3],
    /// What `main` repeats.
    statement: &'static str,
}

const SHAPES: [Shape; 5] = [
    Shape {
        name: "many functions",
        declarations: ["", "static int f@(int *to, int by)\n{\n\treturn *to += by * @;\n}\n", ""],
        statement: "x = f@(&y, x);\n",
    },
    Shape {
        name: "one long function",
        declarations: ["", "", ""],
        statement: "for (int i = 0; i < y; i++) {\n\tif (x > @)\n\t\tgoto l@;\n\tprintf(\"@ %d\", i);\n}\nl@: x++;\n",
    },
    Shape {
        name: "many macros",
        declarations: ["", "#define M@(a, b) ((a) + (b) * @)\n", ""],
        statement: "x = M@(x, y);\n",
    },
    Shape { name: "many globals", declarations: ["", "int g@ = @;\n", ""], statement: "x += g@;\n" },
    Shape {
        name: "many members",
        declarations: ["struct {\n", "int m@;\n", "} s;\n"],
        statement: "x += s.m@;\n",
    },
];

impl Shape {
    fn source(&self, lines: usize) -> String {
        let [first, declaration, last] = self.declarations;
        let count = lines / (declaration.lines().count() + self.statement.lines().count());
        let repeat = |part: &str| (0..count).map(|n| part.replace('@', &n.to_string())).collect::<String>();
        let (declarations, statements) = (repeat(declaration), repeat(self.statement));
        format!(
            "#include <stdio.h>\n{first}{declarations}{last}int main(void) {{ int x = 0, y = 1;\n{statements}}}\n"
        )
    }
}

pub fn measure() {
    println!("\n{:<18}{}", "compiling", SIZES.map(|lines| format!("{lines:>14} lines")).concat());
    let program = std::env::current_exe().expect("the benchmark has a path");
    for shape in &SHAPES {
        let cells = SIZES.map(|lines| {
            let cell = Command::new(&program).args([ONE_CELL, shape.name, &lines.to_string()]).output();
            let cell = cell.expect("the benchmark can be started again");
            assert!(cell.status.success(), "{}", String::from_utf8_lossy(&cell.stderr));
            format!("{:>20}", String::from_utf8_lossy(&cell.stdout))
        });
        println!("{:<18}{}", shape.name, cells.concat());
    }
}

pub fn measure_cell(name: &str, lines: &str) {
    let shape = SHAPES.iter().find(|shape| shape.name == name).expect("there is such a shape");
    let files =
        BTreeMap::from([("main.c".to_owned(), shape.source(lines.parse().expect("a count of lines")))]);
    let options = Options { units: vec!["main.c".into()], narrate: true, ..Options::default() };
    let (time, outcome) = fastest(|| cvm::compile(&files, &options).map(drop));
    outcome.unwrap_or_else(|errors| panic!("{}", support::show(&errors)));
    let memory = peak_kibibytes().map_or(String::new(), |peak| format!(", {} MiB", peak.div_ceil(1024)));
    print!("{:.1} ms{memory}", time.as_secs_f64() * 1e3);
}

fn peak_kibibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
