/*
 * scan.c
 *	  The ZoneScan node's executor callbacks.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "scan/explain.h"
#include "scan/parallel.h"
#include "scan/run.h"
#include "scan/settings.h"

uint64 zm_scans_begun;

static void
stop_run(ZmScanState *scan)
{
	if (scan->run != NULL)
		zm_run_end(scan->run);
	scan->run = NULL;
}

/* As with heap, a fetch after the last starts again from the other end. */
static bool
next_page(ZmScanState *scan, ScanDirection direction)
{
	if (scan->run == NULL)
		scan->run = zm_run_begin(scan);
	if (zm_run_next_page(scan->run, direction))
		return true;
	stop_run(scan);
	return false;
}

/* Move to the next row that has passed the scan's own tests. */
static inline bool
next_row(ZmScanState *scan)
{
	ScanDirection direction = scan->css.ss.ps.state->es_direction;
	bool backward = scan->scrollable && ScanDirectionIsBackward(direction);
	ZmRun *run = scan->run;

	if (likely(run != NULL))
	{
		run->position += backward ? -1 : 1;
		if (likely(run->position >= 0 && run->position < run->nrows))
			return true;
	}
	if (!next_page(scan, direction))
		return false;

	run = scan->run;
	run->position = backward ? run->nrows - 1 : 0;
	zm_emit_begin_page(run);
	return true;
}

static TupleTableSlot *
exec_scan(PlanState *node)
{
	ZmScanState *scan = (ZmScanState *) node;

	while (next_row(scan))
	{
		TupleTableSlot *slot = zm_emit_row(scan->run);

		if (slot != NULL)
			return slot;
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

/* EvalPlanQual supplies the row, and it must pass the scan's conditions too. */
static bool
recheck_row(ScanState *node, TupleTableSlot *slot)
{
	ExprContext *econtext = node->ps.ps_ExprContext;

	econtext->ecxt_scantuple = slot;
	return ExecQualAndReset(((ZmScanState *) node)->epq_qual, econtext);
}

/* For a table that is merely scanned inside an EvalPlanQual recheck */
static TupleTableSlot *
fetch_row(ScanState *node)
{
	ZmScanState *scan = (ZmScanState *) node;

	while (next_row(scan))
	{
		TupleTableSlot *slot = zm_emit_stored(scan->run);

		if (recheck_row(node, slot))
			return slot;
	}
	return NULL;
}

static TupleTableSlot *
exec_scan_for_epq(CustomScanState *node)
{
	return ExecScan(&node->ss, fetch_row, recheck_row);
}

/*
 * For a node that works on tuple bytes: the next page's rows that pass every
 * condition.  Returns their number, or zero at the end.
 */
int
zm_scan_next_rows(ZmScanState *scan, ZmBatch **batch, ZmRow **rows,
				  BlockNumber *block)
{
	PlanState *node = &scan->css.ss.ps;
	int count = 0;

	if (node->chgParam != NULL)
		ExecReScan(node);
	if (node->instrument != NULL)
		InstrStartNode(node->instrument);

	while (count == 0 && next_page(scan, ForwardScanDirection))
	{
		zm_emit_filter_page(scan->run);
		count = scan->run->nrows;
		*batch = scan->run->batch;
		*rows = scan->run->rows;
		*block = scan->run->block;
	}

	if (node->instrument != NULL)
		InstrStopNode(node->instrument, count);
	return count;
}

static void
begin_scan(CustomScanState *node, EState *estate, int eflags)
{
	ZmScanState *scan = (ZmScanState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	zm_provide_heap_slot(node);
	scan->options = intVal(linitial(plan->custom_private));
	scan->scrollable = eflags & EXEC_FLAG_BACKWARD;
	scan->complete = linitial(plan->custom_exprs);
	scan->advisory = lsecond(plan->custom_exprs);

	if (estate->es_epq_active != NULL)
	{
		scan->epq_qual = ExecInitQual(scan->complete, &node->ss.ps);
		return;
	}

	node->ss.ps.ExecProcNode = exec_scan;
	zm_scans_begun++;
	if (zm_debug && !IsParallelWorker())
		zm_report_conditions(scan);
	if (!(eflags & EXEC_FLAG_EXPLAIN_ONLY))
		zm_parallel_prepare(scan);
}

static void
rescan(CustomScanState *node)
{
	stop_run((ZmScanState *) node);
	ExecScanReScan(&node->ss);
}

static void
end_scan(CustomScanState *node)
{
	ZmScanState *scan = (ZmScanState *) node;

	stop_run(scan);
	zm_stats_add(&zm_session_stats, &scan->stats);
}

static const CustomExecMethods exec_methods = {
	.CustomName = ZM_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = exec_scan_for_epq,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = zm_parallel_estimate,
	.InitializeDSMCustomScan = zm_parallel_initialize,
	.ReInitializeDSMCustomScan = zm_parallel_reinitialize,
	.InitializeWorkerCustomScan = zm_parallel_attach,
	.ShutdownCustomScan = zm_parallel_shutdown,
	.ExplainCustomScan = zm_explain_scan,
};

static Node *
create_state(CustomScan *plan)
{
	ZmScanState *scan = (ZmScanState *) newNode(sizeof(ZmScanState),
												T_CustomScanState);

	scan->css.methods = &exec_methods;
	zm_ask_for_heap_slot(&scan->css);
	return (Node *) scan;
}

const CustomScanMethods zm_scan_plan_methods = {
	.CustomName = ZM_SCAN_NAME,
	.CreateCustomScanState = create_state,
};

/* NULL if the node is something else */
ZmScanState *
zm_as_scan(PlanState *node)
{
	if (!IsA(node, CustomScanState) ||
		((CustomScanState *) node)->methods != &exec_methods)
		return NULL;
	return (ZmScanState *) node;
}
