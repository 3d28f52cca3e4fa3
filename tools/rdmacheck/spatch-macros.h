/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel macros that spatch cannot guess at. scan gives it these with --macro-file. */
#define __free(cleanup)
#define __counted_by(member)
#define __nonstring
#define noinline_for_stack
#define fallthrough
/* Its own list of macros has this as "return". */
#define TRACE_EXIT trace_exit
