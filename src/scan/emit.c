/*
 * emit.c
 *	  From a page's surviving rows to slots: the executor's conditions, and
 *	  projection.
 *
 * The columns that those need are found for the whole page at once and put into
 * the slots, which is cheaper than deforming each tuple.  A scan slot filled in
 * that way has only those columns, so it never leaves this file in that state.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "scan/run.h"

/* With more columns than this, deforming does as well. */
#define MAX_LOADED_COLUMNS 32

typedef struct Column
{
	AttrNumber attnum;
	int target; /* index in the slot */
	Datum values[MaxHeapTuplesPerPage];
	bool nulls[MaxHeapTuplesPerPage];
} Column;

/* Some columns of the page's surviving rows */
typedef struct Loader
{
	bool usable;
	bool loaded;
	int ncolumns;
	Column *columns; /* by attnum */
} Loader;

typedef struct ZmEmitter
{
	Loader for_quals;
	Loader for_result;
	bool direct; /* the result is plain columns, loaded straight into it */
	bool worth_loading; /* most rows reach the result */
	int offered;		/* to the conditions, on this page */
	int passed;
} ZmEmitter;

static void
add_column(Loader *loader, AttrNumber attnum, int target)
{
	int i = loader->ncolumns++;

	for (; i > 0 && loader->columns[i - 1].attnum > attnum; i--)
	{
		loader->columns[i].attnum = loader->columns[i - 1].attnum;
		loader->columns[i].target = loader->columns[i - 1].target;
	}
	loader->columns[i].attnum = attnum;
	loader->columns[i].target = target;
}

/* To fill the scan slot for some expressions */
static void
plan_scan_loader(Loader *loader, const Scan *plan, List *exprs)
{
	Bitmapset *used = NULL;

	pull_varattnos((Node *) exprs, plan->scanrelid, &used);
	loader->usable = bms_num_members(used) <= MAX_LOADED_COLUMNS &&
					 !bms_is_member(-FirstLowInvalidHeapAttributeNumber, used);
	if (!loader->usable)
		return;

	loader->columns = palloc(bms_num_members(used) * sizeof(Column));
	for (int bit = -FirstLowInvalidHeapAttributeNumber;
		 (bit = bms_next_member(used, bit)) >= 0;)
	{
		AttrNumber attnum = (AttrNumber) (bit +
										  FirstLowInvalidHeapAttributeNumber);

		add_column(loader, attnum, attnum - 1);
	}
}

/* To fill the result slot, if the target list is only columns */
static bool
plan_result_loader(Loader *loader, List *tlist)
{
	ListCell *cell;

	foreach(cell, tlist)
	{
		Var *var = (Var *) lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(var, Var) || var->varattno <= 0 ||
			list_length(tlist) > MAX_LOADED_COLUMNS)
			return false;
	}

	loader->usable = true;
	loader->columns = palloc(list_length(tlist) * sizeof(Column));
	foreach(cell, tlist)
		add_column(loader,
				   ((Var *) lfirst_node(TargetEntry, cell)->expr)->varattno,
				   foreach_current_index(cell));
	return true;
}

static ZmEmitter *
create_emitter(ZmRun *run)
{
	PlanState *node = &run->scan->css.ss.ps;
	const Scan *plan = (const Scan *) node->plan;
	MemoryContext caller = MemoryContextSwitchTo(run->context);
	ZmEmitter *emitter = palloc0(sizeof(ZmEmitter));

	/* Only a condition that is rechecked now can be rechecked later. */
	if (node->qual != NULL || run->recheck != NULL)
		plan_scan_loader(&emitter->for_quals,
						 plan,
						 list_make2(plan->plan.qual,
									run->recheck ? run->scan->complete : NIL));

	if (node->ps_ProjInfo != NULL)
	{
		emitter->direct = plan_result_loader(&emitter->for_result,
											 plan->plan.targetlist);
		if (!emitter->direct)
			plan_scan_loader(&emitter->for_result, plan, plan->plan.targetlist);
	}
	MemoryContextSwitchTo(caller);
	return emitter;
}

void
zm_emit_begin_page(ZmRun *run)
{
	ZmEmitter *emitter = run->emitter;

	if (unlikely(emitter == NULL))
		emitter = run->emitter = create_emitter(run);
	emitter->for_quals.loaded = emitter->for_result.loaded = false;
	emitter->worth_loading = emitter->for_result.usable &&
							 emitter->passed * 4 >= emitter->offered;
	emitter->offered = emitter->passed = 0;
}

static pg_noinline void
load_columns(ZmRun *run, Loader *loader)
{
	ZmBatch *batch = run->batch;

	for (int c = 0; c < loader->ncolumns; c++)
	{
		Column *column = &loader->columns[c];

		zm_batch_locate(batch, column->attnum, run->rows, run->nrows);
		for (int i = 0; i < run->nrows; i++)
		{
			const char *stored = batch->stored[i];

			column->nulls[i] = stored == NULL;
			column->values[i] = stored ? zm_batch_datum(batch,
														column->attnum,
														stored) :
										 0;
		}
	}
	loader->loaded = true;
}

static inline void
fill_slot(ZmRun *run, Loader *loader, TupleTableSlot *slot)
{
	if (!loader->loaded)
		load_columns(run, loader);
	for (int c = 0; c < loader->ncolumns; c++)
	{
		const Column *column = &loader->columns[c];

		slot->tts_values[column->target] = column->values[run->position];
		slot->tts_isnull[column->target] = column->nulls[run->position];
	}
	slot->tts_nvalid = (AttrNumber) slot->tts_tupleDescriptor->natts;
}

static inline uint32
length_of_row(const ZmRun *run)
{
	return ItemIdGetLength(
		PageGetItemId(run->page, run->offsets[run->rows[run->position]]));
}

/* Put the row at run->position into the scan slot. */
TupleTableSlot *
zm_emit_stored(ZmRun *run)
{
	ZmRow row = run->rows[run->position];

	run->tuple.t_data = run->batch->tuples[row];
	run->tuple.t_len = length_of_row(run);
	ItemPointerSet(&run->tuple.t_self, run->block, run->offsets[row]);
	return ExecStoreBufferHeapTuple(&run->tuple,
									run->scan->css.ss.ss_ScanTupleSlot,
									run->buffer);
}

static inline bool
passes_quals(ZmRun *run, TupleTableSlot *slot)
{
	PlanState *node = &run->scan->css.ss.ps;
	ExprContext *econtext = node->ps_ExprContext;
	ZmEmitter *emitter = run->emitter;

	emitter->offered++;
	econtext->ecxt_scantuple = slot;
	ResetExprContext(econtext);
	if (emitter->for_quals.usable)
		fill_slot(run, &emitter->for_quals, slot);

	if (!ExecQual(run->recheck, econtext))
	{
		run->scan->stats.rows_removed[ZM_SKIP_CONDITION]++;
		return false;
	}
	if (!ExecQual(node->qual, econtext))
	{
		InstrCountFiltered1(node, 1);
		return false;
	}
	if (emitter->for_quals.usable)
		slot->tts_nvalid = 0;
	emitter->passed++;
	return true;
}

static inline TupleTableSlot *
emit_columns(ZmRun *run)
{
	TupleTableSlot *result = run->scan->css.ss.ps.ps_ResultTupleSlot;

	if (unlikely(TTS_SHOULDFREE(result)))
		ExecClearTuple(result);
	fill_slot(run, &run->emitter->for_result, result);
	result->tts_flags &= ~TTS_FLAG_EMPTY;
	return result;
}

/* The node's result for the row at run->position, or NULL if it fails */
TupleTableSlot *
zm_emit_row(ZmRun *run)
{
	PlanState *node = &run->scan->css.ss.ps;
	ZmEmitter *emitter = run->emitter;
	bool has_quals = node->qual != NULL || run->recheck != NULL;
	bool direct = emitter->worth_loading && emitter->direct;
	TupleTableSlot *slot = NULL;
	TupleTableSlot *result;

	if (has_quals || !direct || !run->scan->hidden)
		slot = zm_emit_stored(run);
	if (has_quals && !passes_quals(run, slot))
		return NULL;

	run->scan->stats.bytes_returned += length_of_row(run);
	if (direct)
		return emit_columns(run);
	if (node->ps_ProjInfo == NULL)
		return slot;

	node->ps_ExprContext->ecxt_scantuple = slot;
	ResetExprContext(node->ps_ExprContext);
	if (emitter->worth_loading)
		fill_slot(run, &emitter->for_result, slot);
	result = ExecProject(node->ps_ProjInfo);
	slot->tts_nvalid = 0;
	return result;
}

/* Narrow the page's selection by the conditions that need a slot. */
void
zm_emit_filter_page(ZmRun *run)
{
	int count = 0;

	if (run->scan->css.ss.ps.qual == NULL && run->recheck == NULL)
		return;

	zm_emit_begin_page(run);
	for (run->position = 0; run->position < run->nrows; run->position++)
	{
		if (passes_quals(run, zm_emit_stored(run)))
			run->rows[count++] = run->rows[run->position];
	}
	run->nrows = count;
}
