/*
 * test.h
 *	  A condition with its operands filled in, ready for summaries and tuples.
 *
 * A test passes or fails; SQL's three values were resolved when it was built.
 */
#ifndef ZM_TEST_H
#define ZM_TEST_H

#include "nodes/pg_list.h"

#include "key/batch.h"
#include "map/reader.h"

typedef enum ZmTestKind
{
	ZM_TEST_AND,	  /* with no arguments, passes everything */
	ZM_TEST_OR,		  /* with no arguments, passes nothing */
	ZM_TEST_NULLNESS, /* passes no value */
	ZM_TEST_KEYS,
	ZM_TEST_STRINGS,
	ZM_TEST_SPAN
} ZmTestKind;

/* One end of a span of strings */
typedef struct ZmEnd
{
	bool bounded;
	bool inclusive;
	ZmString string;
} ZmEnd;

/* A string of up to 8 bytes, as the end of a word */
typedef struct ZmTail
{
	uint64 word;
	uint64 mask;
} ZmTail;

typedef struct ZmTest
{
	ZmTestKind kind;
	List *args; /* of AND and OR */

	AttrNumber attnum;
	ZmEncoding encoding;
	bool nulls;	  /* NULL passes */
	bool negated; /* the other values pass; never set for KEYS */

	ZmRanges keys;

	ZmString *strings; /* sorted */
	int nstrings;
	uint64 *bloom; /* of their hashes, if there are several */
	uint32 nwords;
	ZmTail tail; /* if there is one, and it is short */

	ZmEnd lo;
	ZmEnd hi;
} ZmTest;

/* How many of a zone's rows pass */
typedef enum ZmVerdict
{
	ZM_NONE,
	ZM_SOME, /* or not known */
	ZM_ALL
} ZmVerdict;

/* test.c */
extern ZmTest *zm_test_constant(bool passes);
extern ZmTest *zm_test_nullness(AttrNumber attnum, bool nulls, bool values);
extern ZmTest *zm_test_keys(AttrNumber attnum, ZmEncoding encoding,
							ZmRanges keys, bool nulls);
extern ZmTest *zm_test_strings(AttrNumber attnum, ZmEncoding encoding,
							   ZmString *strings, int n);
extern ZmTest *zm_test_span(AttrNumber attnum, ZmEncoding encoding, ZmEnd lo,
							ZmEnd hi);
extern ZmTest *zm_test_of_value(AttrNumber attnum, ZmEncoding encoding,
								const ZmValue *value);
extern ZmTest *zm_test_combine(ZmTestKind kind, List *args);
extern bool zm_test_excludes_null(const ZmTest *test, AttrNumber attnum);
extern ZmRange zm_test_limits(const ZmTest *test, AttrNumber attnum);

/* prune.c */
extern ZmVerdict zm_test_summary(const ZmTest *test, const ZmSummary *summary);
extern ZmVerdict zm_test_zone(const ZmTest *test, ZmReader *reader,
							  ZmZone zone);

/* select.c */
extern int zm_test_rows(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n);
extern bool zm_test_has_string(const ZmTest *test, ZmString string);
extern bool zm_test_spans_string(const ZmTest *test, ZmString string);

static inline bool
zm_test_is_constant(const ZmTest *test, bool passes)
{
	return test->kind == (passes ? ZM_TEST_AND : ZM_TEST_OR) &&
		   test->args == NIL;
}

#endif
