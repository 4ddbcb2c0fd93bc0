/*
 * totals.h
 *	  The aggregates that the scan can compute, and their running states.
 */
#ifndef ZM_TOTALS_H
#define ZM_TOTALS_H

#include "nodes/primnodes.h"

#include "filter/cutoff.h"
#include "key/sum.h"
#include "map/reader.h"

typedef enum ZmTotalKind
{
	ZM_COUNT_ROWS,
	ZM_COUNT_VALUES,
	ZM_SUM_SMALL,	/* of int2 or int4 */
	ZM_AVG_SMALL,	/* the same */
	ZM_SUM_BIG,		/* or avg, of int8 */
	ZM_SUM_DECIMAL, /* or avg, of numeric */
	ZM_EXTREME		/* min or max */
} ZmTotalKind;

typedef struct ZmTotalFunction
{
	Oid oid;
	ZmTotalKind kind;
} ZmTotalFunction;

/* One aggregate of a query */
typedef struct ZmTotal
{
	ZmTotalKind kind;
	AttrNumber attnum;
	ZmEncoding encoding;
	int index;	/* of its state within a group */
	int output; /* index in the node's output */

	/* for ZM_EXTREME */
	bool ranked; /* keys sort as the aggregate does */
	ZmCutoff cutoff;
	int32 typmod;
	int16 length; /* of the type */
	bool byval;
	Oid collation;
	FmgrInfo choose; /* the transition function */
} ZmTotal;

/* One aggregate of one group.  All zeroes is the state for no rows. */
typedef struct ZmState
{
	int64 nulls; /* among the group's rows; not kept for min and max */
	union
	{
		int128 sum;
		ZmDecimalSum decimal;
		struct
		{
			bool found;
			int64 key;
			Datum value;	 /* if the key does not determine it */
			uint64 position; /* in the table, which breaks ties */
		};
	};
} ZmState;

/* A page's surviving rows, and the states of each one's group */
typedef struct ZmInput
{
	ZmBatch *batch;
	const ZmRow *rows;
	int nrows;
	BlockNumber block;
	ZmState *common;  /* if all are in one group */
	ZmState **states; /* otherwise, by ZmRow */
	bool scattered;	  /* those are unlikely to be in the CPU's caches */
	MemoryContext state_context;
} ZmInput;

extern const ZmTotalFunction zm_total_functions[];
extern const int zm_ntotal_functions;

extern Var *zm_total_column(const Aggref *aggref);
extern bool zm_total_parse(const Aggref *aggref, ZmTotal *total);
extern ZmTotal *zm_total_create(List *tlist, int output);
extern void zm_total_add_rows(ZmTotal *total, const ZmInput *input);
extern bool zm_total_can_add_facts(const ZmTotal *total, const ZmFacts *facts);
extern void zm_total_add_facts(ZmTotal *total, ZmState *state,
							   const ZmFacts *facts, BlockNumber block,
							   MemoryContext context);
extern void zm_total_update_cutoff(ZmTotal *total, const ZmState *state);
extern Datum zm_total_partial(const ZmTotal *total, const ZmState *state,
							  int64 rows, bool *isnull);
extern Datum zm_total_of_copies(const ZmTotal *total, Datum value, int64 copies,
								bool *isnull);

#endif
