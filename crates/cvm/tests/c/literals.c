#include "show.h"

%:define FIRST(a) a<:0:>

static void integers(void)
{
	INT(0); INT(017); INT(0xFf); INT(0b1010); INT(7u); INT(7l); INT(7LU); INT(7ll); INT(7uLL);
	INT(2147483647); INT(2147483648); INT(-2147483648); INT(4294967295u); INT(4294967296u);
	INT(0x7fffffff); INT(0x80000000); INT(0x100000000); INT(020000000000); INT(0x80000000L);
	INT(9223372036854775807); INT(0x8000000000000000); INT(0xffffffffffffffffLL); INT(0xe + 1);
}

static void reals(void)
{
	REAL(1.); REAL(.5); REAL(1e3); REAL(1.5E-2); REAL(0.1); REAL(0.1f); REAL(2.5L); REAL(09.5);
	REAL(0x1p4); REAL(0x1.8p-1); REAL(0x.1P+8f); REAL(1e308); REAL(4.9e-324); REAL(16777217.f);
	REAL(0x1.fffffffffffffp1023); REAL(0x1p-1074); REAL(123456789012345678901234567890.0);
}

static void characters(void)
{
	INT('a'); INT('\0'); INT('\''); INT('"'); INT('\\'); INT('\?'); INT('\a'); INT('\b'); INT('\f');
	INT('\r'); INT('\t'); INT('\v'); INT('\e'); INT('\101'); INT('\x41'); INT('\xff'); INT('\200');
	INT('ab'); INT(L'é'); INT(u'€'); INT(U'😀'); INT(L'\xffff'); INT(sizeof 'a');
}

static void strings(void)
{
	BYTES(""); BYTES("a\0b"); BYTES("\1234"); BYTES("\x1" "2"); BYTES("é\u20ac\U0001F600"); BYTES(u8"é");
	BYTES(L"aé"); BYTES(u"a😀"); BYTES(U"😀"); BYTES("é" L"b" "c"); BYTES("/* not */ // comments");
	BYTES("??/"); INT("abc"[1]); INT(2["abc"]); INT(*"\xf0"); INT(sizeof "a" "bc"); INT(L"ab"[1]);
	TEXT("one \
two");
}

int main(void)
<%
	in\
t spl\
iced = 1\
2, dollar$ = 2, größe = 3, pair<:2:> = <% 4, 5 %>;
	// A comment goes on after a backslash: \
	spliced = 0;
	integers();
	reals();
	characters();
	strings();
	INT(spliced); INT(dollar$/**/+größe); INT(FIRST(pair)); INT(dollar$+++spliced); INT(8 /*/ 2 /*/ / 4);
	return 0;
%>
