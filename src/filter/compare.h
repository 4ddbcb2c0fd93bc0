/*
 * compare.h
 *	  Tests for a subject compared with values.
 */
#ifndef ZM_COMPARE_H
#define ZM_COMPARE_H

#include "access/stratnum.h"

#include "filter/subject.h"
#include "filter/test.h"

/* Follows the five B-tree strategies. */
#define ZM_NOT_EQUAL 6

/* Which of a condition's three outcomes pass the test */
typedef struct ZmSense
{
	bool negated; /* false does, not true */
	bool unknown; /* NULL does too */
} ZmSense;

/* A built-in comparison, turned so that the subject is on its left */
typedef struct ZmOperator
{
	int strategy;
	Oid left;
	Oid right;
	Oid collation;
	bool bytewise; /* whatever the collation */
} ZmOperator;

typedef struct ZmComparison
{
	ZmSubject subject;
	ZmOperator op;
	bool all; /* must hold for all of the values, not for any */
	int nvalues;
	const Datum *values;
	const bool *nulls;
} ZmComparison;

extern bool zm_operator_lookup(Oid opno, Oid collation, bool commute,
							   ZmOperator *op);
extern const char *zm_comparison_obstacle(const ZmComparison *comparison);
extern ZmTest *zm_comparison_test(ZmCompiler *compiler,
								  ZmComparison *comparison, ZmSense sense);

#endif
