/*
 * cost.c
 *	  What a ZoneScan will cost, according to the map.
 *
 * The share of extents to read comes from sampling the map with the scan's own
 * conditions, never from the statistics' correlation.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/memutils.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "compat/compat.h"
#include "filter/estimate.h"
#include "scan/cost.h"
#include "scan/rival.h"

/* Paths through the map that an estimate follows */
#define SAMPLE_PATHS 8

/* The scan's work on a row, as a share of what a Seq Scan is charged */
#define ROW_COST_SHARE 0.1

/* The same for a page: much of seq_page_cost stands for per-row work. */
#define PAGE_COST_SHARE 0.6

/* The cost of starting workers is set for a scan this many times slower. */
#define PARALLEL_SETUP_FACTOR 4

typedef struct Lookup
{
	Relation table;
	ZmReader *reader;
	MemoryContext caller;
} Lookup;

/* A reader's copies are large, and a query can have thousands of partitions. */
static Lookup
begin_lookup(const ZmScanEstimate *estimate)
{
	Lookup lookup;

	lookup.caller = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext,
							  "zonemap estimate",
							  ALLOCSET_DEFAULT_SIZES));
	lookup.table =
		table_open(planner_rt_fetch(estimate->rel->relid, estimate->root)->relid,
				   NoLock);
	lookup.reader = zm_reader_open(lookup.table,
								   NULL,
								   estimate->rel->pages + 1);
	return lookup;
}

static void
end_lookup(Lookup lookup)
{
	table_close(lookup.table, NoLock);
	MemoryContextDelete(MemoryContextSwitchTo(lookup.caller));
}

/* The share of extents that a typical equality on this column reads */
double
zm_scan_spread(ZmScanEstimate *estimate, AttrNumber attnum)
{
	if (attnum <= 0 || estimate->nextents < 2)
		return 1;
	if (estimate->spreads == NULL)
		estimate->spreads =
			MemoryContextAllocZero(GetMemoryChunkContext(estimate),
								   (estimate->rel->max_attr + 1) *
									   sizeof(double));

	if (estimate->spreads[attnum] == 0)
	{
		Lookup lookup = begin_lookup(estimate);
		double spread = 1;
		ZmSlot slot;

		if (zm_column_describe(RelationGetDescr(lookup.table), attnum, &slot))
			spread = zm_estimate_spread(lookup.reader, attnum, slot.encoding);
		estimate->spreads[attnum] = Max(spread, 1 / estimate->nextents);
		end_lookup(lookup);
	}
	return estimate->spreads[attnum];
}

/* Of the extents to read, the share that the map cannot answer for */
double
zm_scan_unanswered_share(const ZmScanEstimate *estimate)
{
	Lookup lookup;
	double inexact;

	if (estimate->partly_matching >= 1)
		return 1;
	lookup = begin_lookup(estimate);
	inexact =
		zm_estimate_share(lookup.reader, estimate->test, true, SAMPLE_PATHS);
	end_lookup(lookup);
	return Min(inexact / estimate->share + estimate->partly_matching, 1);
}

/* The clause's only column, or zero if it has several */
static AttrNumber
column_of(const ZmScanEstimate *estimate, RestrictInfo *clause)
{
	Bitmapset *columns = NULL;
	int column;

	pull_varattnos((Node *) clause->clause, estimate->rel->relid, &columns);
	if (!bms_get_singleton_member(columns, &column))
		return 0;
	return (AttrNumber) (column + FirstLowInvalidHeapAttributeNumber);
}

/* How many separate values or ranges a condition looks for */
static double
count_alternatives(PlannerInfo *root, Node *clause)
{
	double count = 0;
	ListCell *cell;

	check_stack_depth();
	if (IsA(clause, ScalarArrayOpExpr))
		return zm_estimate_array_length(root,
										lsecond(((ScalarArrayOpExpr *) clause)
													->args));
	if (!is_orclause(clause))
		return 1;
	foreach(cell, ((BoolExpr *) clause)->args)
		count += count_alternatives(root, lfirst(cell));
	return count;
}

/*
 * With their operands unknown, a column's conditions read their rows' share,
 * plus the column's spread for each alternative.  Returns that.  At each end of
 * an alternative, as much of the spread as its own rows do not account for
 * holds other rows too, which is added to partly_matching.
 */
static double
account_for_column(ZmScanEstimate *estimate, AttrNumber attnum, List *clauses)
{
	double selectivity = clauselist_selectivity(estimate->root,
												clauses,
												(int) estimate->rel->relid,
												JOIN_INNER,
												NULL);
	double alternatives = 1;
	double spread;
	double share;
	double mixed;
	ListCell *cell;

	foreach(cell, clauses)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;
		double count = count_alternatives(estimate->root, clause);

		alternatives = Max(alternatives, count);
	}
	spread = alternatives * zm_scan_spread(estimate, attnum);
	share = Min(spread + selectivity, 1);
	mixed = Max(spread - Min(selectivity, 0.5),
				alternatives / estimate->nextents);
	estimate->partly_matching = Min(estimate->partly_matching +
										2 * mixed / share,
									1);
	return share;
}

static void
account_for_deferred(ZmScanEstimate *estimate)
{
	List *rest = estimate->quals.deferred;
	double least = 1;

	while (rest != NIL)
	{
		AttrNumber attnum = column_of(estimate, linitial(rest));
		List *same = NIL;
		List *others = NIL;
		double share;
		ListCell *cell;

		foreach(cell, rest)
		{
			if (column_of(estimate, lfirst(cell)) == attnum)
				same = lappend(same, lfirst(cell));
			else
				others = lappend(others, lfirst(cell));
		}
		share = account_for_column(estimate, attnum, same);
		least = Min(least, share);
		rest = others;
	}
	estimate->share *= least;
}

static void
estimate_share(ZmScanEstimate *estimate)
{
	estimate->share = 1;
	estimate->nextents = zm_extents_in(estimate->rel->pages,
									   ZM_MIN_EXTENT_BLOCKS);
	if (estimate->nextents < 2)
		return;

	if (!zm_test_is_constant(estimate->test, true))
	{
		Lookup lookup = begin_lookup(estimate);

		estimate->nextents = lookup.reader->nextents;
		estimate->share = zm_estimate_share(lookup.reader,
											estimate->test,
											false,
											SAMPLE_PATHS);
		end_lookup(lookup);
	}
	account_for_deferred(estimate);

	/* The plan may be used again after rows have come. */
	estimate->share = Max(estimate->share, 1 / estimate->nextents);
}

ZmScanEstimate *
zm_scan_estimate(PlannerInfo *root, RelOptInfo *rel, List *join_clauses)
{
	ZmScanEstimate *estimate = palloc0(sizeof(ZmScanEstimate));
	ZmQuals *quals = &estimate->quals;
	QualCost residual;
	double page_cost;
	double selectivity;
	double markup;

	estimate->root = root;
	estimate->rel = rel;
	*quals = zm_quals_classify(root,
							   rel,
							   list_concat_copy(rel->baserestrictinfo,
												join_clauses));
	estimate->test = zm_test_combine(ZM_TEST_AND, quals->tests);
	estimate_share(estimate);

	if (quals->residual == NIL && join_clauses == NIL)
		selectivity = rel->rows / Max(rel->tuples, 1);
	else
		selectivity = clauselist_selectivity(root,
											 list_concat_copy(quals->complete,
															  quals->advisory),
											 (int) rel->relid,
											 JOIN_INNER,
											 NULL);
	estimate->rows_tested = rel->tuples * estimate->share;
	estimate->rows_passing = Min(rel->tuples * selectivity,
								 estimate->rows_tested);

	get_tablespace_page_costs(rel->reltablespace, NULL, &page_cost);
	cost_qual_eval(&residual, quals->residual, root);
	estimate->read_cost = PAGE_COST_SHARE * page_cost * rel->pages *
							  estimate->share +
						  ROW_COST_SHARE * estimate->rows_tested *
							  (cpu_tuple_cost +
							   list_length(quals->tests) * cpu_operator_cost);
	estimate->emit_cost = estimate->rows_passing *
						  ((1 - ROW_COST_SHARE) * cpu_tuple_cost +
						   residual.per_tuple);

	/* Aggregate, top-N and join-filter paths start from read_cost too. */
	markup = join_clauses == NIL ?
				 zm_markup_of_rival(root, rel, estimate->read_cost) :
				 0;
	estimate->has_rival = markup > 0;
	estimate->read_cost *= Max(markup, 1);
	return estimate;
}

/* As in costsize.c, where it is private */
double
zm_parallel_divisor(int workers)
{
	return workers +
		   (parallel_leader_participation ? Max(1.0 - 0.3 * workers, 0) : 0);
}

/* What workers save of a serial cost, which bears this part of their setup */
Cost
zm_parallel_gain(Cost serial, int workers, double part)
{
	return serial - serial / zm_parallel_divisor(workers) -
		   part * PARALLEL_SETUP_FACTOR * parallel_setup_cost;
}

/* Unlike a Seq Scan's, our page costs are mostly CPU, and so are shared too. */
Cost
zm_parallel_run_cost(const ZmScanEstimate *estimate, Cost serial, int workers)
{
	double part = 1;

	/* Core does not share the page costs of a rival among workers. */
	if (workers == 0 || estimate->has_rival)
		return serial;

	if (IS_OTHER_REL(estimate->rel))
		part = estimate->rel->pages / Max(estimate->root->total_table_pages, 1);
	return serial - Max(zm_parallel_gain(serial, workers, part), 0);
}
