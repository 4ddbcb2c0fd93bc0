/*
 * explain.c
 *	  Telling the user what a ZoneScan does: EXPLAIN, and zonemap.debug.
 *
 * The figures are totals over all loops and processes.  As in core, text format
 * leaves out most that are zero, and the other formats have them all.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/ruleutils.h"

#include "scan/explain.h"

char *
zm_explain_expression(Plan *plan, Node *expr, List *ancestors, ExplainState *es,
					  bool qualify)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, plan, ancestors);

	return deparse_expression(expr, context, qualify, false);
}

/* Does the condition use a column that the map describes? */
static bool
can_prune(const ZmScanState *scan, const ZmColumns *mapped, Node *condition)
{
	Bitmapset *used = NULL;

	pull_varattnos(condition,
				   ((Scan *) scan->css.ss.ps.plan)->scanrelid,
				   &used);
	for (int i = 0; i < mapped->count; i++)
	{
		if (bms_is_member(mapped->slots[i].attnum -
							  FirstLowInvalidHeapAttributeNumber,
						  used))
			return true;
	}
	return false;
}

static void
explain_conditions(ZmScanState *scan, const char *label, List *conditions,
				   List *ancestors, ExplainState *es)
{
	if (conditions != NIL)
		ExplainPropertyText(label,
							zm_explain_expression(scan->css.ss.ps.plan,
												  (Node *) make_ands_explicit(
													  conditions),
												  ancestors,
												  es,
												  es->verbose),
							es);
}

static const char *
column_name(const ZmScanState *scan, AttrNumber attnum)
{
	TupleDesc desc = RelationGetDescr(scan->css.ss.ss_currentRelation);

	return quote_identifier(NameStr(TupleDescAttr(desc, attnum - 1)->attname));
}

static void
explain_count(const char *label, uint64 count, bool always, ExplainState *es)
{
	if (count > 0 || always || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyUInteger(label, NULL, count, es);
}

static void
explain_probe(const ZmScanState *scan, const ZmProbe *probe, ExplainState *es)
{
	const ZmProbeStats *stats = &probe->stats;
	const char *column = column_name(scan, probe->spec.attnum);
	bool text = es->format == EXPLAIN_FORMAT_TEXT;

	ExplainOpenGroup("Join Filter", NULL, true, es);
	if (text)
		ExplainPropertyText(psprintf("Uses Join Filter %d", probe->label),
							column,
							es);
	else
	{
		ExplainPropertyInteger("Filter Number", NULL, probe->label, es);
		ExplainPropertyText("Column", column, es);
	}

	es->indent += text;
	if (es->analyze && stats->size > 0)
	{
		ExplainPropertyText("Kind", zm_keyset_kind_name(stats->kind), es);
		ExplainPropertyUInteger("Size", "kB", (stats->size + 1023) / 1024, es);
		explain_count("Keys", stats->nkeys, true, es);
		explain_count("Extents Removed", stats->extents_removed, true, es);
		explain_count("Rows Removed", stats->rows_removed, true, es);
		explain_count("Times Switched Off", stats->pauses, false, es);
	}
	es->indent -= text;
	ExplainCloseGroup("Join Filter", NULL, true, es);
}

static int
compare_labels(const ListCell *a, const ListCell *b)
{
	return ((const ZmProbe *) lfirst(a))->label -
		   ((const ZmProbe *) lfirst(b))->label;
}

static void
explain_probes(const ZmScanState *scan, ExplainState *es)
{
	List *probes = list_copy(scan->probes);
	ListCell *cell;

	if (probes == NIL)
		return;
	list_sort(probes, compare_labels);
	ExplainOpenGroup("Join Filters", "Join Filters", false, es);
	foreach(cell, probes)
		explain_probe(scan, lfirst(cell), es);
	ExplainCloseGroup("Join Filters", "Join Filters", false, es);
}

static void
explain_goals(const ZmScanState *scan, ExplainState *es)
{
	List *orders = NIL;
	ListCell *cell;

	foreach(cell, scan->goals)
	{
		const ZmGoal *goal = lfirst(cell);

		orders = lappend(orders,
						 psprintf("%s%s",
								  column_name(scan, goal->attnum),
								  goal->cutoff->descending ? " DESC" : ""));
	}
	if (orders != NIL)
		ExplainPropertyList("Best First By", orders, es);
}

static void
explain_figures(const ZmScanState *scan, ExplainState *es)
{
	const ZmScanStats *stats = &scan->stats;
	const uint64 *skipped = stats->extents_skipped;
	uint64 blocks = 0;
	uint64 joined = 0;
	ListCell *cell;

	for (int i = 0; i < ZM_NSKIPS; i++)
		blocks += stats->blocks_skipped[i];
	foreach(cell, scan->probes)
		joined += ((const ZmProbe *) lfirst(cell))->stats.rows_removed;

	explain_count("Extents Read", stats->extents_read, true, es);
	explain_count("Extents Skipped",
				  skipped[ZM_SKIP_CONDITION] + skipped[ZM_SKIP_JOIN] +
					  skipped[ZM_SKIP_TOPN],
				  true,
				  es);
	explain_count("Extents Skipped by Zone Cond",
				  skipped[ZM_SKIP_CONDITION],
				  false,
				  es);
	explain_count("Extents Skipped by Join Filter",
				  skipped[ZM_SKIP_JOIN],
				  false,
				  es);
	explain_count("Extents Skipped by Top-N", skipped[ZM_SKIP_TOPN], false, es);
	explain_count("Extents Answered from Map",
				  skipped[ZM_SKIP_ANSWERED],
				  scan->answerer != NULL,
				  es);
	explain_count("Bytes Saved", blocks * BLCKSZ, false, es);
	explain_count("Rows Removed by Scan Filter",
				  stats->rows_removed[ZM_SKIP_CONDITION],
				  false,
				  es);
	explain_count("Rows Removed by Join Filter", joined, false, es);
	explain_count("Rows Removed by Top-N",
				  stats->rows_removed[ZM_SKIP_TOPN],
				  false,
				  es);
}

void
zm_explain_scan(CustomScanState *node, List *ancestors, ExplainState *es)
{
	ZmScanState *scan = (ZmScanState *) node;
	List *pruning = NIL;
	ZmColumns mapped;
	ListCell *cell;

	zm_columns_describe(RelationGetDescr(node->ss.ss_currentRelation), &mapped);
	foreach(cell, list_concat_copy(scan->complete, scan->advisory))
	{
		if (can_prune(scan, &mapped, lfirst(cell)))
			pruning = lappend(pruning, lfirst(cell));
	}

	explain_conditions(scan, "Zone Cond", pruning, ancestors, es);
	explain_conditions(scan, "Scan Filter", scan->complete, ancestors, es);
	explain_goals(scan, es);
	explain_probes(scan, es);
	if (es->analyze && (scan->stats.scans > 0 || scan->stats.extents_read > 0 ||
						es->format != EXPLAIN_FORMAT_TEXT))
		explain_figures(scan, es);
}

static void
report(const ZmScanState *scan, List *context, Node *condition,
	   const char *fate)
{
	ereport(NOTICE,
			(errmsg("zonemap scan of \"%s\": %s %s",
					RelationGetRelationName(scan->css.ss.ss_currentRelation),
					deparse_expression(condition, context, false, false),
					fate)));
}

/* For zonemap.debug */
void
zm_report_conditions(const ZmScanState *scan)
{
	CustomScan *plan = (CustomScan *) scan->css.ss.ps.plan;
	PlannedStmt *statement = scan->css.ss.ps.state->es_plannedstmt;
	List *names =
		select_rtable_names_for_explain(statement->rtable,
										bms_make_singleton(
											(int) plan->scan.scanrelid));
	List *context =
		set_deparse_context_plan(deparse_context_for_plan_tree(statement,
															   names),
								 &plan->scan.plan,
								 NIL);
	ZmColumns mapped;
	ListCell *cell;
	ListCell *reason;

	zm_columns_describe(RelationGetDescr(scan->css.ss.ss_currentRelation),
						&mapped);
	foreach(cell, scan->complete)
		report(scan,
			   context,
			   lfirst(cell),
			   can_prune(scan, &mapped, lfirst(cell)) ?
				   "prunes extents and is tested in the scan" :
				   "is tested in the scan but cannot prune: column is not mapped");

	forboth(cell,
			plan->scan.plan.qual,
			reason,
			(List *) lsecond(plan->custom_private))
	{
		bool advisory = list_member(scan->advisory, lfirst(cell));

		report(scan,
			   context,
			   lfirst(cell),
			   psprintf("%sis left to the executor: %s",
						advisory ? "prunes in part and " : "",
						strVal(lfirst(reason))));
	}
}
