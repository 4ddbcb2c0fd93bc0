/*
 * run.h
 *	  One pass of a ZoneScan over its table.
 *
 * All of this is freed when the pass ends, so that a query over thousands of
 * partitions holds it for one at a time.
 */
#ifndef ZM_RUN_H
#define ZM_RUN_H

#include "filter/test.h"
#include "scan/scan.h"
#include "scan/supply.h"

typedef struct ZmRun
{
	ZmScanState *scan;
	Relation rel;
	Snapshot snapshot;
	MemoryContext context;
	MemoryContext page_context;

	/* The conditions (run.c) */
	ZmTest *test;
	ExprState *recheck; /* of the complete ones whose test is not exact */
	Bitmapset *awaited; /* parameters that would make a better test */
	List *goals;		/* the scan's, if they are active */

	/* Choosing extents (walk.c and ranked.c) */
	ZmReader *reader;
	ZmZone top;
	uint32 next; /* the extents from here to "limit" are this process's */
	uint32 limit;
	uint32 entered[ZM_MAX_HEIGHT + 1]; /* by level, the zone last not skipped */
	struct ZmFrontier *frontier;

	/* Reading pages (run.c and page.c) */
	ZmSupply supply;
	BlockNumber next_block; /* for the supply, up to "end_block" */
	BlockNumber end_block;
	Buffer ahead;
	Buffer buffer;
	Page page;
	BlockNumber block;
	TransactionId visible_xmin; /* committed before the snapshot */

	/* The current page's rows */
	ZmBatch *batch;
	int nrows;
	int position; /* in "rows", of the one last returned */
	ZmRow rows[MaxHeapTuplesPerPage];
	OffsetNumber offsets[MaxHeapTuplesPerPage]; /* by ZmRow */
	HeapTupleData tuple;
	struct ZmEmitter *emitter;
} ZmRun;

/* What to do with a zone */
typedef struct ZmFate
{
	bool skip;
	ZmSkip reason;
	ZmProbe *probe; /* for ZM_SKIP_JOIN */
} ZmFate;

/* run.c */
extern ZmRun *zm_run_begin(ZmScanState *scan);
extern bool zm_run_next_page(ZmRun *run, ScanDirection direction);
extern void zm_run_end(ZmRun *run);

/* walk.c */
extern void zm_walk_begin(ZmRun *run);
extern void zm_walk_reconsider(ZmRun *run);
extern ZmFate zm_walk_judge(ZmRun *run, ZmZone zone, bool may_answer);
extern void zm_walk_skip(ZmRun *run, ZmZone zone, ZmFate fate, uint32 first,
						 uint32 end);
extern uint32 zm_walk_forward(ZmRun *run);
extern uint32 zm_walk_backward(ZmRun *run, uint32 end);

/* ranked.c */
extern uint32 zm_walk_ranked(ZmRun *run);

/* page.c */
extern void zm_page_collect(ZmRun *run);

/* emit.c */
extern TupleTableSlot *zm_emit_stored(ZmRun *run);
extern TupleTableSlot *zm_emit_row(ZmRun *run);
extern void zm_emit_begin_page(ZmRun *run);
extern void zm_emit_filter_page(ZmRun *run);

#endif
