/*
 * run.c
 *	  One pass of a ZoneScan: from its conditions to each page's surviving rows.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "filter/compile.h"
#include "scan/parallel.h"
#include "scan/run.h"

/* Compile the conditions, with their operands' present values. */
static void
bind_conditions(ZmRun *run)
{
	ZmScanState *scan = run->scan;
	MemoryContext caller = MemoryContextSwitchTo(run->context);
	ZmCompiler compiler = {.varno = ((Scan *) scan->css.ss.ps.plan)->scanrelid,
						   .econtext = scan->css.ss.ps.ps_ExprContext};
	List *tests = NIL;
	List *inexact = NIL;
	ListCell *cell;

	foreach(cell, scan->complete)
	{
		tests = lappend(tests, zm_compile(&compiler, lfirst(cell)));
		if (!zm_compiled_exactly(&compiler))
			inexact = lappend(inexact, lfirst(cell));
	}
	foreach(cell, scan->advisory)
		tests = lappend(tests, zm_compile(&compiler, lfirst(cell)));

	run->test = zm_test_combine(ZM_TEST_AND, tests);
	run->recheck = ExecInitQual(inexact, NULL);
	run->awaited = compiler.awaited;
	MemoryContextSwitchTo(caller);
}

static void
open_map(ZmRun *run)
{
	const ZmShared *shared = zm_shared_work(run->scan);

	/* The predicate lock comes first; see "Writers" in map/README.md. */
	PredicateLockRelation(run->rel, run->snapshot);
	run->reader = zm_reader_open(run->rel,
								 run->snapshot,
								 shared ? shared->nblocks :
										  RelationGetNumberOfBlocks(run->rel));

	if (shared != NULL && shared->extent_blocks != run->reader->extent_blocks)
		zm_reader_ignore_map(run->reader, shared->extent_blocks);
	if (!IsMVCCSnapshot(run->snapshot))
		zm_reader_ignore_map(run->reader, run->reader->extent_blocks);
}

/* Take in what has become known since the last extent was chosen. */
static void
catch_up(ZmRun *run)
{
	bool changed = zm_probes_refresh(run->scan->probes);

	if (unlikely(run->awaited != NULL) &&
		zm_params_ready(run->scan->css.ss.ps.ps_ExprContext, run->awaited))
	{
		bind_conditions(run);
		changed = true;
	}
	if (changed)
		zm_walk_reconsider(run);
}

/* Returns false if there is no such extent. */
static bool
enter_extent(ZmRun *run, uint32 extent)
{
	if (extent == ZM_NO_EXTENT)
		return false;
	run->next_block = zm_reader_block_of(run->reader, extent);
	run->end_block = zm_reader_block_of(run->reader, extent + 1);
	run->scan->stats.extents_read++;
	return true;
}

static BlockNumber
next_block(void *arg)
{
	ZmRun *run = arg;

	if (run->next_block == run->end_block &&
		!enter_extent(run,
					  run->goals != NIL ? zm_walk_ranked(run) :
										  zm_walk_forward(run)))
		return InvalidBlockNumber;
	return run->next_block++;
}

/*
 * The two walks divide a parallel scan differently, and after a rescan the
 * processes' Sorts can have different bounds.  So the first process decides.
 */
static bool
goes_best_first(const ZmScanState *scan)
{
	const ZmGoal *goal = scan->goals != NIL ? linitial(scan->goals) : NULL;
	bool wanted = goal != NULL && !scan->scrollable &&
				  (goal->active == NULL || *goal->active);
	ZmShared *shared = zm_shared_work(scan);
	uint32 walk = ZM_WALK_UNDECIDED;

	if (shared == NULL ||
		pg_atomic_compare_exchange_u32(&shared->walk,
									   &walk,
									   wanted ? ZM_WALK_RANKED :
												ZM_WALK_FORWARD))
		return wanted;
	if (walk == ZM_WALK_RANKED && goal == NULL)
		elog(ERROR,
			 "processes of a parallel ZoneScan disagree about its order");
	return walk == ZM_WALK_RANKED;
}

ZmRun *
zm_run_begin(ZmScanState *scan)
{
	EState *estate = scan->css.ss.ps.state;
	MemoryContext context = AllocSetContextCreate(estate->es_query_cxt,
												  "ZoneScan",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ZmRun *run = palloc0(sizeof(ZmRun));
	bool is_helper = IsParallelWorker() && zm_shared_work(scan) != NULL;

	run->scan = scan;
	run->rel = scan->css.ss.ss_currentRelation;
	run->snapshot = estate->es_snapshot;
	run->context = context;
	run->page_context = AllocSetContextCreate(context,
											  "ZoneScan page",
											  ALLOCSET_SMALL_SIZES);
	run->block = InvalidBlockNumber;
	run->batch =
		zm_batch_create(scan->css.ss.ss_ScanTupleSlot->tts_tupleDescriptor,
						MaxHeapTuplesPerPage);

	run->tuple.t_tableOid = RelationGetRelid(run->rel);

	run->goals = goes_best_first(scan) ? scan->goals : NIL;

	pgstat_count_heap_scan(run->rel);
	scan->stats.scans += !is_helper;
	zm_probes_reset(scan->probes);
	bind_conditions(run);
	open_map(run);
	zm_walk_begin(run);

	run->supply = (ZmSupply){run->rel, NULL, next_block, run, is_helper};
	if (scan->options & ZM_SCAN_BULK)
		run->supply.strategy = GetAccessStrategy(BAS_BULKREAD);
	MemoryContextSwitchTo(caller);
	return run;
}

/* One page is pinned early, so that page.c can prefetch its cache lines. */
static Buffer
supply_page(ZmRun *run)
{
	Buffer buffer = run->block == InvalidBlockNumber ?
						zm_supply_next(&run->supply) :
						run->ahead;

	run->ahead = BufferIsValid(buffer) ? zm_supply_next(&run->supply) :
										 InvalidBuffer;
	return buffer;
}

/* A scan that can turn around at any row does without read-ahead. */
static Buffer
scroll_page(ZmRun *run, bool forward)
{
	bool started = run->block != InvalidBlockNumber;
	uint32 extent = started ? run->block / run->reader->extent_blocks :
							  run->reader->nextents;
	BlockNumber block = run->block + (forward ? 1 : -1);

	if (!started || block < run->next_block || block >= run->end_block)
	{
		run->next = started ? extent + 1 : 0;
		if (!enter_extent(run,
						  forward ? zm_walk_forward(run) :
									zm_walk_backward(run, extent)))
			return InvalidBuffer;
		block = forward ? run->next_block : run->end_block - 1;
	}
	return ReadBufferExtended(run->rel,
							  MAIN_FORKNUM,
							  block,
							  RBM_NORMAL,
							  run->supply.strategy);
}

static int
narrow(ZmRun *run, ZmSkip stage, int before, int after)
{
	run->scan->stats.rows_removed[stage] += before - after;
	return after;
}

static void
select_all(ZmRow *rows, int n)
{
	static ZmRow all[MaxHeapTuplesPerPage];
	static int filled;

	for (; unlikely(filled < n); filled++)
		all[filled] = (ZmRow) filled;
	memcpy(rows, all, n * sizeof(ZmRow));
}

static void
select_rows(ZmRun *run)
{
	ZmScanState *scan = run->scan;
	int n = run->batch->nrows;

	select_all(run->rows, n);

	n = narrow(run,
			   ZM_SKIP_CONDITION,
			   n,
			   zm_test_rows(run->test, run->batch, run->rows, n));
	if (list_length(run->goals) == 1)
	{
		const ZmGoal *goal = linitial(run->goals);

		n = narrow(run,
				   ZM_SKIP_TOPN,
				   n,
				   zm_cutoff_select(goal->cutoff,
									run->batch,
									goal->attnum,
									goal->encoding,
									run->rows,
									n));
	}
	run->nrows = zm_probes_select(scan->probes,
								  !(scan->options & ZM_SCAN_JOIN_FORCE),
								  run->batch,
								  run->rows,
								  n);
}

/* Move to the next page on which some row passes.  Returns false at the end. */
bool
zm_run_next_page(ZmRun *run, ScanDirection direction)
{
	MemoryContext caller = CurrentMemoryContext;

	do
	{
		CHECK_FOR_INTERRUPTS();
		if (BufferIsValid(run->buffer))
			ReleaseBuffer(run->buffer);

		MemoryContextSwitchTo(run->context);
		catch_up(run);
		run->buffer = run->scan->scrollable ?
						  scroll_page(run, ScanDirectionIsForward(direction)) :
						  supply_page(run);
		if (!BufferIsValid(run->buffer))
			break;

		MemoryContextReset(run->page_context);
		MemoryContextSwitchTo(run->page_context);
		run->block = BufferGetBlockNumber(run->buffer);
		zm_page_collect(run);
		select_rows(run);
	} while (run->nrows == 0);

	MemoryContextSwitchTo(caller);
	return BufferIsValid(run->buffer);
}

void
zm_run_end(ZmRun *run)
{
	/* The slot points to run->tuple. */
	ExecClearTuple(run->scan->css.ss.ss_ScanTupleSlot);

	if (BufferIsValid(run->buffer))
		ReleaseBuffer(run->buffer);
	if (BufferIsValid(run->ahead))
		ReleaseBuffer(run->ahead);
	zm_supply_end(&run->supply);
	MemoryContextDelete(run->context);
}
