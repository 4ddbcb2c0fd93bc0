/*
 * pattern.h
 *	  Tests for LIKE and starts_with().
 */
#ifndef ZM_PATTERN_H
#define ZM_PATTERN_H

#include "filter/compare.h"

typedef struct ZmPatternFunction
{
	Oid oid;
	bool negated;
	bool literal; /* the operand is a prefix, with no wildcards */
} ZmPatternFunction;

extern const ZmPatternFunction zm_pattern_functions[];
extern const int zm_npattern_functions;

extern const ZmPatternFunction *zm_pattern_function(Oid oid);
extern ZmTest *zm_pattern_test(ZmCompiler *compiler,
							   const ZmPatternFunction *function,
							   const ZmSubject *subject, ZmString pattern,
							   ZmSense sense);

#endif
