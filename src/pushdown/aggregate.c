/*
 * aggregate.c
 *	  ZoneAggregate: partial aggregation over a ZoneScan's tuple bytes and map.
 *
 * The node takes a page's selection at a time from its scan, with no slots, and
 * lets the scan hand over whole zones whose entries are exact.  When its groups
 * fill hash_mem it emits them and starts afresh; the node above combines them.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "pushdown/aggregate.h"
#include "pushdown/groups.h"
#include "scan/explain.h"

typedef struct Aggregator
{
	CustomScanState css;
	ZmAnswerer answerer;
	ZmScanState *scan;
	List *totals; /* by attnum */
	bool best_first;
	ZmGroups groups;
	bool keys_bound;
	bool scan_done;
	int emitted; /* of the groups */
} Aggregator;

static Aggregator *
aggregator_of(ZmAnswerer *answerer)
{
	return (Aggregator *) ((char *) answerer - offsetof(Aggregator, answerer));
}

static bool
is_full(const Aggregator *aggregator)
{
	return aggregator->groups.nkeys > 0 &&
		   MemoryContextMemAllocated(aggregator->groups.context, false) >
			   get_hash_memory_limit();
}

static void
update_cutoffs(Aggregator *aggregator, const ZmState *states)
{
	ListCell *cell;

	foreach(cell, aggregator->best_first ? aggregator->totals : NIL)
	{
		ZmTotal *total = lfirst(cell);

		zm_total_update_cutoff(total, &states[total->index]);
	}
}

static bool
can_answer(ZmAnswerer *answerer, ZmReader *reader, ZmZone zone)
{
	Aggregator *aggregator = aggregator_of(answerer);
	ListCell *cell;

	foreach(cell, aggregator->totals)
	{
		ZmTotal *total = lfirst(cell);

		if (!zm_total_can_add_facts(total,
									zm_reader_facts(reader,
													total->attnum,
													zone)))
			return false;
	}
	return zm_groups_has_one_in_zone(&aggregator->groups, reader, zone) &&
		   !is_full(aggregator);
}

static void
answer(ZmAnswerer *answerer, ZmReader *reader, ZmZone zone)
{
	Aggregator *aggregator = aggregator_of(answerer);
	ZmGroups *groups = &aggregator->groups;
	ExprContext *econtext = aggregator->css.ss.ps.ps_ExprContext;
	BlockNumber block = zm_reader_block_of(reader, zm_zone_first(zone));
	MemoryContext caller;
	ZmGroup *group;
	uint64 rows;
	ListCell *cell;

	/* can_answer() has found this column's entry exact. */
	rows =
		zm_reader_facts(reader,
						groups->nkeys > 0 ?
							groups->keys[0].column->varattno :
							((ZmTotal *) linitial(aggregator->totals))->attnum,
						zone)
			->rows;
	if (rows == 0)
		return;

	/* No batch is being worked on while the scan looks for its next page. */
	ResetExprContext(econtext);
	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	group = zm_group_of_zone(groups, reader, zone);
	group->rows += (int64) rows;
	foreach(cell, aggregator->totals)
	{
		ZmTotal *total = lfirst(cell);

		zm_total_add_facts(total,
						   &group->states[total->index],
						   zm_reader_facts(reader, total->attnum, zone),
						   block,
						   groups->context);
	}
	update_cutoffs(aggregator, group->states);
	MemoryContextSwitchTo(caller);
}

/* Take rows until the scan ends or the groups fill their memory. */
static void
consume_scan(Aggregator *aggregator)
{
	ExprContext *econtext = aggregator->css.ss.ps.ps_ExprContext;
	ZmState *states[MaxHeapTuplesPerPage];
	ZmInput input = {.states = states,
					 .state_context = aggregator->groups.context};

	do
	{
		MemoryContext caller;
		ZmRow *rows;
		ListCell *cell;

		input.nrows = zm_scan_next_rows(aggregator->scan,
										&input.batch,
										&rows,
										&input.block);
		aggregator->scan_done = input.nrows == 0;
		if (aggregator->scan_done)
			break;

		input.rows = rows;
		ResetExprContext(econtext);
		caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
		zm_groups_assign_rows(&aggregator->groups, &input);
		foreach(cell, aggregator->totals)
			zm_total_add_rows(lfirst(cell), &input);
		update_cutoffs(aggregator, input.common);
		MemoryContextSwitchTo(caller);
	} while (!is_full(aggregator));
}

static List *
output_of(const Aggregator *aggregator)
{
	return ((CustomScan *) aggregator->css.ss.ps.plan)->custom_scan_tlist;
}

/* If the column has a join filter, keep that on while it decides the join. */
static const ZmProbe *
rely_on_filter(ZmScanState *scan, AttrNumber attnum)
{
	ListCell *cell;

	foreach(cell, scan->probes)
	{
		ZmProbe *probe = lfirst(cell);

		if (probe->spec.attnum == attnum)
		{
			probe->relied_on = true;
			return probe;
		}
	}
	return NULL;
}

/* This evaluates operands, so it waits until the node runs. */
static void
bind_keys(Aggregator *aggregator)
{
	PlanState *node = &aggregator->css.ss.ps;
	Relation table = aggregator->scan->css.ss.ss_currentRelation;
	List *filter_keys = lsecond(((CustomScan *) node->plan)->custom_private);
	ZmGroups *groups = &aggregator->groups;
	MemoryContext caller = MemoryContextSwitchTo(node->state->es_query_cxt);
	ZmCompiler compiler =
		{.varno = ((Scan *) aggregator->scan->css.ss.ps.plan)->scanrelid,
		 .econtext = node->ps_ExprContext};
	ListCell *cell;

	groups->keys = palloc(
		(list_length(output_of(aggregator)) - groups->nstates) *
		sizeof(ZmGroupKey));
	foreach(cell, output_of(aggregator))
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;
		ZmGroupKey *key = &groups->keys[groups->nkeys];

		if (IsA(expr, Aggref))
			continue;
		if (!zm_group_key_parse(&compiler, expr, key))
			elog(ERROR,
				 "grouping expression of ZoneAggregate is not supported");
		if (key->bucketed)
			key->state = ExecInitExpr(expr, NULL);
		if (list_member_int(filter_keys, foreach_current_index(cell)))
			key->probe = rely_on_filter(aggregator->scan,
										key->column->varattno);
		groups->nkeys++;
	}

	if (groups->nkeys > 0)
	{
		groups->econtext = node->ps_ExprContext;
		groups->slot = ExecInitExtraTupleSlot(node->state,
											  RelationGetDescr(table),
											  &TTSOpsVirtual);
		ExecStoreAllNullTuple(groups->slot);
	}
	aggregator->keys_bound = true;
	MemoryContextSwitchTo(caller);
}

static TupleTableSlot *
emit_group(Aggregator *aggregator, const ZmGroup *group)
{
	PlanState *node = &aggregator->css.ss.ps;
	TupleTableSlot *slot = ExecClearTuple(aggregator->css.ss.ss_ScanTupleSlot);
	ExprContext *econtext = node->ps_ExprContext;
	MemoryContext caller;
	int nkeys = 0;
	ListCell *cell;

	ResetExprContext(econtext);
	caller = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	foreach(cell, output_of(aggregator))
	{
		int i = foreach_current_index(cell);

		if (IsA(lfirst_node(TargetEntry, cell)->expr, Aggref))
			continue;
		slot->tts_values[i] = group->values[nkeys];
		slot->tts_isnull[i] = group->nulls[nkeys++];
	}
	foreach(cell, aggregator->totals)
	{
		const ZmTotal *total = lfirst(cell);

		slot->tts_values[total->output] =
			zm_total_partial(total,
							 &group->states[total->index],
							 group->rows,
							 &slot->tts_isnull[total->output]);
	}
	MemoryContextSwitchTo(caller);

	econtext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	return node->ps_ProjInfo != NULL ? ExecProject(node->ps_ProjInfo) : slot;
}

static TupleTableSlot *
exec_aggregate(CustomScanState *node)
{
	Aggregator *aggregator = (Aggregator *) node;
	ZmGroups *groups = &aggregator->groups;

	if (!aggregator->keys_bound)
		bind_keys(aggregator);

	while (aggregator->emitted == list_length(groups->all))
	{
		zm_groups_reset(groups);
		aggregator->emitted = 0;
		if (aggregator->scan_done)
			return NULL;
		consume_scan(aggregator);
	}
	return emit_group(aggregator, list_nth(groups->all, aggregator->emitted++));
}

static int
compare_columns(const ListCell *a, const ListCell *b)
{
	return ((const ZmTotal *) lfirst(a))->attnum -
		   ((const ZmTotal *) lfirst(b))->attnum;
}

static void
add_total(Aggregator *aggregator, int output)
{
	ZmTotal *total = zm_total_create(output_of(aggregator), output);

	total->index = aggregator->groups.nstates++;
	aggregator->totals = lappend(aggregator->totals, total);

	if (aggregator->best_first)
	{
		ZmGoal *goal = palloc(sizeof(ZmGoal));

		*goal = (ZmGoal){total->attnum, total->encoding, &total->cutoff};
		aggregator->scan->goals = lappend(aggregator->scan->goals, goal);
	}
}

static void
begin_aggregate(CustomScanState *node, EState *estate, int eflags)
{
	Aggregator *aggregator = (Aggregator *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	int options = intVal(linitial(plan->custom_private));
	PlanState *child = ExecInitNode(linitial(plan->custom_plans),
									estate,
									eflags &
										~(EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
	ListCell *cell;

	node->custom_ps = list_make1(child);
	aggregator->scan = zm_as_scan(child);
	if (aggregator->scan == NULL)
		elog(ERROR, "child of ZoneAggregate is not a ZoneScan");

	aggregator->groups.context = AllocSetContextCreate(CurrentMemoryContext,
													   ZM_AGGREGATE_NAME,
													   0,
													   ALLOCSET_SMALL_INITSIZE,
													   (Size) 32 * 1024);
	aggregator->best_first = options & ZM_AGGREGATE_BEST_FIRST;
	aggregator->answerer = (ZmAnswerer){can_answer, answer};
	if (options & ZM_AGGREGATE_FROM_MAP)
		aggregator->scan->answerer = &aggregator->answerer;

	foreach(cell, plan->custom_scan_tlist)
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;

		if (IsA(expr, Aggref))
			add_total(aggregator, foreach_current_index(cell));
	}
	list_sort(aggregator->totals, compare_columns);
}

static void
rescan_aggregate(CustomScanState *node)
{
	Aggregator *aggregator = (Aggregator *) node;
	PlanState *child = linitial(node->custom_ps);
	ListCell *cell;

	zm_groups_reset(&aggregator->groups);
	aggregator->emitted = 0;
	aggregator->scan_done = false;
	foreach(cell, aggregator->totals)
		((ZmTotal *) lfirst(cell))->cutoff.rank.tier = ZM_TIER_NOTHING;

	if (node->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(child, node->ss.ps.chgParam);
	if (child->chgParam == NULL)
		ExecReScan(child);
}

static void
end_aggregate(CustomScanState *node)
{
	ExecEndNode(linitial(node->custom_ps));
}

static void
explain_aggregate(CustomScanState *node, List *ancestors, ExplainState *es)
{
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, output_of((Aggregator *) node))
	{
		Node *expr = (Node *) lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(expr, Aggref))
			keys = lappend(keys,
						   zm_explain_expression(node->ss.ps.plan,
												 expr,
												 ancestors,
												 es,
												 es->verbose));
	}
	if (keys != NIL)
		ExplainPropertyList("Group Key", keys, es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = ZM_AGGREGATE_NAME,
	.BeginCustomScan = begin_aggregate,
	.ExecCustomScan = exec_aggregate,
	.EndCustomScan = end_aggregate,
	.ReScanCustomScan = rescan_aggregate,
	.ExplainCustomScan = explain_aggregate,
};

static Node *
create_state(CustomScan *plan)
{
	Aggregator *aggregator = (Aggregator *) newNode(sizeof(Aggregator),
													T_CustomScanState);

	aggregator->css.methods = &exec_methods;
	return (Node *) aggregator;
}

const CustomScanMethods zm_aggregate_plan_methods = {
	.CustomName = ZM_AGGREGATE_NAME,
	.CreateCustomScanState = create_state,
};

bool
zm_is_aggregate(const PlanState *node)
{
	return IsA(node, CustomScanState) &&
		   ((const CustomScanState *) node)->methods == &exec_methods;
}
