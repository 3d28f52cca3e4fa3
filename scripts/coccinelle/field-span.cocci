// SPDX-License-Identifier: GPL-2.0
/// Find copies whose constant length is more than the struct member that they
/// name holds. FORTIFY_SOURCE warns of them. Where the span is meant, name it
/// with struct_group(), or use unsafe_memcpy().
//
// Confidence: High
// Comments: It cannot see a struct or a macro in a header unless spatch is told
//  to read headers, nor a length that is computed, nor into struct_group(). It
//  knows the sizes of integers and arrays of bytes, and compares two numbers
//  only if a step of the ladder below parts them. Patch mode changes nothing.
// Options: --no-includes --include-headers
// Requires: 1.1.0

virtual context
virtual org
virtual patch
virtual report

// A copy names a member, as its target or its source. Each later rule answers
// one question about one such member, and "fault" sums up the answers.

@site depends on !patch@
identifier copy = {memcpy, memmove, memset, strncpy, strscpy, strlcpy, memcpy_fromio,
		   memcpy_toio, copy_from_user, copy_to_user, ib_copy_from_udata,
		   ib_copy_to_udata, skb_copy_from_linear_data, skb_copy_bits};
identifier f;
type T;
T[] array;
constant offset =~ "^[1-9]";
expression m, e, len;
position p, at, inside, l;
@@
copy@p(..., \( &\(\(e.f \| e->f\) \& m@at\) \| \(\(e.f \| e->f\) \& array \& m@at\) \|
	       &\(\(e.f \| e->f\) \& array \& m@at@inside\)[offset] \|
	       \(\(e.f \| e->f\) \& array \& m@at@inside\) + offset \), ..., len@l)

// These read their source only up to its end.
@string@
identifier copy = {strncpy, strscpy, strlcpy};
expression to, site.m, len;
position site.at;
@@
copy(to, <+... m@at ...+>, len)

// Some lengths are too long whatever the member's size is.

@multiple@
constant number =~ "^[1-9][0-9]*$", times >= 2;
expression site.m, len;
position site.l;
@@
\( \(sizeof(m) + number \| \(number \& times\) * sizeof(m)\) \& len@l \)

@shifted@
expression site.m;
position site.inside;
@@
m@inside

@whole depends on shifted@
expression site.m, len;
position site.l;
@@
\( sizeof(m) \& len@l \)

// Where is the size of the member written?

@holder@
identifier tag, site.f;
struct tag outer;
struct tag *outer_ptr;
expression m;
position site.at;
@@
\( \(outer.f \| outer_ptr->f\) \& m@at \)

@declared@
typedef u8, __u8, uint8_t;
identifier holder.tag, site.f;
type byte = {char, unsigned char, u8, __u8, uint8_t};
expression n;
position k;
@@
struct tag { ... byte f[n@k]; ... };

@same_length depends on shifted@
expression declared.n;
position site.l;
@@
n@l

// Where is the length written? It may be the size of another member.

@measured depends on holder@
identifier tag, f;
struct tag outer;
struct tag *outer_ptr;
expression len;
position site.l;
@@
\( sizeof(\(outer.f \| outer_ptr->f\)) \& len@l \)

@measure@
identifier measured.tag, measured.f;
type byte = {char, unsigned char, u8, __u8, uint8_t};
expression n;
position k;
@@
struct tag { ... byte f[n@k]; ... };

// Either may be a macro, which counts if it has only one definition.

@size_macro@
identifier id;
position declared.k;
@@
id@k

@size_value@
identifier size_macro.id;
expression n;
position k, self;
@@
#define id n@k@self

@size_varies@
identifier size_macro.id;
expression size_value.n, other;
position q != size_value.self;
@@
#define id \(n@q \| other@q\)

@len_macro depends on holder@
identifier id;
position k = {site.l, measure.k};
@@
id@k

@len_value@
identifier len_macro.id;
expression n;
position k, self;
@@
#define id n@k@self

@len_varies@
identifier len_macro.id;
expression len_value.n, other;
position q != len_value.self;
@@
#define id \(n@q \| other@q\)

@size depends on declared && !size_varies@
constant n =~ "^[1-9][0-9]*$";
expression e;
position w = {declared.k, size_value.k}, k;
@@
\( (n@k) \& e@w \)

@length depends on holder && !len_varies@
constant n =~ "^[1-9][0-9]*$";
expression e;
position w = {site.l, measure.k, len_value.k}, k;
@@
\( (n@k) \& e@w \)

// SmPL can compare a number only with one that is written in the rule. So each
// step asks whether the member holds at most N bytes, and the length is more.
// spatch fails on comparing a literal such as 1u, so "n" must match before "c".

@int1@ {char, unsigned char, u8, __u8} m; position site.at; @@ m@at
@int2@ typedef u16, __u16, __be16, __le16; {u16, __u16, __be16, __le16} m; position site.at; @@ m@at
@int4@ typedef u32, __u32, __be32, __le32; {u32, __u32, __be32, __le32} m; position site.at; @@ m@at
@int8@ typedef u64, __u64, __be64, __le64; {u64, __u64, __be64, __le64} m; position site.at; @@ m@at

@max1@ constant size.n, c <= 1; position size.k; @@ \(n@k \& c\)
@max2@ constant size.n, c <= 2; position size.k; @@ \(n@k \& c\)
@max3@ constant size.n, c <= 3; position size.k; @@ \(n@k \& c\)
@max4@ constant size.n, c <= 4; position size.k; @@ \(n@k \& c\)
@max6@ constant size.n, c <= 6; position size.k; @@ \(n@k \& c\)
@max8@ constant size.n, c <= 8; position size.k; @@ \(n@k \& c\)
@max10@ constant size.n, c <= 10; position size.k; @@ \(n@k \& c\)
@max12@ constant size.n, c <= 12; position size.k; @@ \(n@k \& c\)
@max16@ constant size.n, c <= 16; position size.k; @@ \(n@k \& c\)
@max20@ constant size.n, c <= 20; position size.k; @@ \(n@k \& c\)
@max24@ constant size.n, c <= 24; position size.k; @@ \(n@k \& c\)
@max32@ constant size.n, c <= 32; position size.k; @@ \(n@k \& c\)
@max48@ constant size.n, c <= 48; position size.k; @@ \(n@k \& c\)
@max64@ constant size.n, c <= 64; position size.k; @@ \(n@k \& c\)
@max128@ constant size.n, c <= 128; position size.k; @@ \(n@k \& c\)
@max256@ constant size.n, c <= 256; position size.k; @@ \(n@k \& c\)

@over1 depends on max1 || int1@ constant length.n, c >= 2; position length.k; @@ \(n@k \& c\)
@over2 depends on max2 || int2@ constant length.n, c >= 3; position length.k; @@ \(n@k \& c\)
@over3 depends on max3@ constant length.n, c >= 4; position length.k; @@ \(n@k \& c\)
@over4 depends on max4 || int4@ constant length.n, c >= 5; position length.k; @@ \(n@k \& c\)
@over6 depends on max6@ constant length.n, c >= 7; position length.k; @@ \(n@k \& c\)
@over8 depends on max8 || int8@ constant length.n, c >= 9; position length.k; @@ \(n@k \& c\)
@over10 depends on max10@ constant length.n, c >= 11; position length.k; @@ \(n@k \& c\)
@over12 depends on max12@ constant length.n, c >= 13; position length.k; @@ \(n@k \& c\)
@over16 depends on max16@ constant length.n, c >= 17; position length.k; @@ \(n@k \& c\)
@over20 depends on max20@ constant length.n, c >= 21; position length.k; @@ \(n@k \& c\)
@over24 depends on max24@ constant length.n, c >= 25; position length.k; @@ \(n@k \& c\)
@over32 depends on max32@ constant length.n, c >= 33; position length.k; @@ \(n@k \& c\)
@over48 depends on max48@ constant length.n, c >= 49; position length.k; @@ \(n@k \& c\)
@over64 depends on max64@ constant length.n, c >= 65; position length.k; @@ \(n@k \& c\)
@over128 depends on max128@ constant length.n, c >= 129; position length.k; @@ \(n@k \& c\)
@over256 depends on max256@ constant length.n, c >= 257; position length.k; @@ \(n@k \& c\)

@sizeof4 depends on max3 || int1 || int2@
type T = {u32, __u32, __be32, __le32};
expression len;
position site.l;
@@
\( sizeof(T) \& len@l \)

@sizeof8 depends on max6 || int1 || int2 || int4@
type T = {u64, __u64, __be64, __le64};
expression len;
position site.l;
@@
\( sizeof(T) \& len@l \)

@fault depends on !string &&
		 (multiple || whole || same_length || sizeof4 || sizeof8 ||
		  over1 || over2 || over3 || over4 || over6 || over8 || over10 || over12 || over16 ||
		  over20 || over24 || over32 || over48 || over64 || over128 || over256)@
expression m;
position site.at;
@@
m@at

@depends on context && fault@
expression m;
position site.at;
@@
* m@at

@script:python depends on report@
p << site.p;
m << fault.m;
@@
coccilib.report.print_report(p[0], "WARNING: the length of the copy is more than %s holds" % m)

@script:python depends on org@
p << site.p;
m << fault.m;
@@
coccilib.org.print_safe_todo(p[0], "WARNING: the length of the copy is more than %s holds" % m)

// spatch fails in a mode that has no rule.
@script:python depends on patch@
@@
pass
