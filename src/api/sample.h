/*
 * sample.h
 *	  A few rows from along a table, and what they show of a column.
 */
#ifndef ZM_SAMPLE_H
#define ZM_SAMPLE_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

#include "filter/test.h"

#define ZM_SAMPLE_ROWS 32

typedef struct ZmSample
{
	int count;
	TupleTableSlot *rows[ZM_SAMPLE_ROWS]; /* in table order */
} ZmSample;

extern uint32 zm_sample_position(uint32 i, uint32 count, uint32 total);
extern ZmSample zm_sample_rows(Relation table);
extern List *zm_sample_tests(const ZmSample *sample, const ZmSlot *column);
extern char *zm_sample_sparkline(const ZmSample *sample, const ZmSlot *column);

#endif
