/*
 * compile.h
 *	  From a condition to a test.
 */
#ifndef ZM_COMPILE_H
#define ZM_COMPILE_H

#include "filter/operand.h"
#include "filter/test.h"

extern const Oid zm_range_functions[2];

extern ZmTest *zm_compile(ZmCompiler *compiler, Expr *condition);

/* Does the test pass exactly the rows for which the condition is true? */
static inline bool
zm_compiled_exactly(const ZmCompiler *compiler)
{
	return compiler->unusable == NULL && !compiler->deferred &&
		   !compiler->inexact;
}

#endif
