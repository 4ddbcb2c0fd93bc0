/*
 * partial_path.c
 *	  Paths that aggregate a table partially: a ZoneAggregate over a ZoneScan.
 *
 * A partitioned table has such a pair for each partition, under an Append.
 * The Append belongs to the table's own rel, which keeps run-time partition
 * pruning.
 */
#include "postgres.h"

#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "optimizer/appendinfo.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "pushdown/aggregate.h"
#include "pushdown/groups.h"
#include "pushdown/partial_path.h"
#include "pushdown/planner.h"
#include "scan/settings.h"

/* Our work per row and aggregate or key, in units of cpu_operator_cost */
#define STEP_COST 0.3

/* Making and emitting one of our groups, in units of cpu_tuple_cost */
#define GROUP_COST 4

/* With fewer rows to a group, core alone is as fast. */
#define MIN_ROWS_PER_BUCKET 3

/* One table, or one partition */
typedef struct Leaf
{
	ZmScanEstimate *scan;
	PathTarget *target;
	int options;
	List *filter_keys;
	double groups;
	double share; /* of the scan's work, that the map and cutoffs leave */
} Leaf;

static Plan *
plan_aggregate(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
			   List *tlist, List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->methods = &zm_aggregate_plan_methods;
	plan->scan.plan.targetlist = tlist;
	plan->custom_scan_tlist = copyObject(tlist);
	plan->custom_plans = children;
	plan->custom_private = path->custom_private;

	/* Nothing reads the scan's slots. */
	((Plan *) linitial(children))->targetlist = NIL;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {
	.CustomName = ZM_AGGREGATE_NAME,
	.PlanCustomPath = plan_aggregate,
};

/* What the keys and aggregates of one leaf allow */
typedef struct Shape
{
	List *keys;
	List *plain_keys; /* those that are no function like date_trunc() */
	List *key_columns;
	List *extremes; /* the columns of min and max that can go best first */
	int ntotals;
	double buckets; /* values of the other keys, which tend to move together */
	bool from_map;
} Shape;

/*
 * Core takes date_trunc(..., column) to have as many values as the column has,
 * which would rule out the very queries that gain most.  This goes by the
 * middle half of the column's histogram, which is clear of outliers.
 */
static double
count_buckets(const ZmScanEstimate *scan, const ZmSubject *subject)
{
	ZmEncoding encoding = subject->column_type->encoding;
	VariableStatData column;
	AttStatsSlot bounds;
	double buckets;
	bool is_default;

	examine_variable(scan->root, (Node *) subject->column, 0, &column);
	buckets = get_variable_numdistinct(&column, &is_default);
	if (HeapTupleIsValid(column.statsTuple) &&
		get_attstatsslot(&bounds,
						 column.statsTuple,
						 STATISTIC_KIND_HISTOGRAM,
						 InvalidOid,
						 ATTSTATSSLOT_VALUES))
	{
		if (bounds.nvalues > 1)
		{
			Datum low = bounds.values[bounds.nvalues / 4];
			Datum high = bounds.values[bounds.nvalues * 3 / 4];
			double span = 2 * ((double) zm_value_of_datum(encoding, high).key -
							   (double) zm_value_of_datum(encoding, low).key);

			buckets = Min(buckets, 1 + span / zm_subject_bucket_width(subject));
		}
		free_attstatsslot(&bounds);
	}
	ReleaseVariableStats(column);
	return Max(buckets * scan->share, 1);
}

static bool
examine_target(const Leaf *leaf, Shape *shape)
{
	ZmCompiler compiler = {.varno = leaf->scan->rel->relid,
						   .root = leaf->scan->root};
	ListCell *cell;

	*shape = (Shape){.buckets = 1,
					 .from_map = zm_enable_map_aggregate &&
								 leaf->scan->quals.residual == NIL};
	foreach(cell, leaf->target->exprs)
	{
		Expr *expr = lfirst(cell);
		ZmGroupKey key;
		ZmTotal total;

		if (!IsA(expr, Aggref))
		{
			if (!zm_group_key_parse(&compiler, expr, &key))
				return false;
			shape->keys = lappend(shape->keys, expr);
			if (key.bucketed)
				shape->buckets = Max(shape->buckets,
									 count_buckets(leaf->scan, &key.subject));
			else
				shape->plain_keys = lappend(shape->plain_keys, expr);
			shape->key_columns = lappend_int(shape->key_columns,
											 key.column->varattno);
			continue;
		}
		if (!zm_total_parse((Aggref *) expr, &total))
			return false;
		shape->ntotals++;
		if (total.kind == ZM_EXTREME && total.ranked)
			shape->extremes = lappend_int(shape->extremes, total.attnum);
	}
	return list_length(shape->keys) <= ZM_MAX_GROUP_KEYS &&
		   leaf->target->exprs != NIL;
}

/*
 * How many groups the node will emit.  Those that do not fit in memory are
 * emitted again and again, but buckets tend to come one after another.
 */
static double
count_groups(const Leaf *leaf, const Shape *shape)
{
	double rows = leaf->scan->rel->rows;
	double groups = estimate_num_groups(leaf->scan->root,
										shape->plain_keys,
										rows,
										NULL,
										NULL);

	if (!zm_groups_fit_in_memory(groups, leaf->target))
		return rows;
	if (list_length(shape->plain_keys) == list_length(shape->keys))
		return groups;
	groups = clamp_row_est(groups * shape->buckets);
	return groups * MIN_ROWS_PER_BUCKET <= rows ? groups : rows;
}

/* Zones on the border between two groups have to be read. */
static double
share_left_by_map(const Leaf *leaf, const Shape *shape)
{
	ZmScanEstimate *scan = leaf->scan;
	double share = zm_scan_unanswered_share(scan);
	ListCell *cell;

	if (shape->keys != NIL)
		share += leaf->groups / (scan->nextents * scan->share);
	foreach(cell, shape->key_columns)
		share += zm_scan_spread(scan, (AttrNumber) lfirst_int(cell)) *
					 leaf->groups >
				 2;
	return Min(share, 1);
}

/* Fill in the rest of a leaf.  Returns false if it is better left to core. */
static bool
plan_leaf(Leaf *leaf)
{
	ZmScanEstimate *scan = leaf->scan;
	Shape shape;
	ListCell *cell;

	if (!examine_target(leaf, &shape))
		return false;

	/* Even GROUP BY a constant needs to know that there were rows. */
	if (zm_enable_minmax && scan->root->parse->groupClause == NIL &&
		shape.keys == NIL && !scan->quals.has_side_effects &&
		list_length(shape.extremes) == shape.ntotals)
		leaf->options |= ZM_AGGREGATE_BEST_FIRST;
	else if (!zm_enable_aggregate)
		return false;

	leaf->groups = count_groups(leaf, &shape);
	leaf->share = 1;
	if (shape.from_map)
		leaf->options |= ZM_AGGREGATE_FROM_MAP;
	if (shape.from_map && scan->nextents >= 2)
		leaf->share = share_left_by_map(leaf, &shape);

	if (leaf->options & ZM_AGGREGATE_BEST_FIRST)
	{
		double share = 0;

		foreach(cell, shape.extremes)
			share += zm_best_first_share(scan,
										 (AttrNumber) lfirst_int(cell),
										 1);
		leaf->share = Min(leaf->share, share);
	}
	return true;
}

/*
 * Add a Leaf for each table under "rel".  Returns false if one cannot have it.
 */
static bool
find_leaves(PlannerInfo *root, RelOptInfo *rel, PathTarget *target,
			List **leaves)
{
	ListCell *cell;
	Leaf *leaf;

	check_stack_depth();
	if (IS_DUMMY_REL(rel))
		return true;

	/* A condition that is tested once would come between us and the scan. */
	foreach(cell, rel->baserestrictinfo)
	{
		if (lfirst_node(RestrictInfo, cell)->pseudoconstant)
			return false;
	}

	if (planner_rt_fetch(rel->relid, root)->inh)
	{
		foreach(cell, root->append_rel_list)
		{
			AppendRelInfo *link = lfirst(cell);
			PathTarget *translated;

			if (link->parent_relid != rel->relid ||
				root->simple_rel_array[link->child_relid] == NULL)
				continue;
			translated = copy_pathtarget(target);
			translated->exprs = (List *)
				adjust_appendrel_attrs(root, (Node *) target->exprs, 1, &link);
			if (!find_leaves(root,
							 root->simple_rel_array[link->child_relid],
							 translated,
							 leaves))
				return false;
		}
		return true;
	}

	leaf = palloc0(sizeof(Leaf));
	leaf->scan = zm_rel_estimate(root, rel);
	leaf->target = target;
	*leaves = lappend(*leaves, leaf);
	return leaf->scan != NULL && plan_leaf(leaf);
}

/*
 * Plan how each table under "rel" will compute "target", which is grouping
 * expressions and partial aggregates.  "filter_keys" are positions in it; see
 * early_path.c.  Returns NIL if a table cannot.
 */
List *
zm_partial_leaves(PlannerInfo *root, RelOptInfo *rel, PathTarget *target,
				  List *filter_keys)
{
	List *leaves = NIL;
	ListCell *cell;

	if (!find_leaves(root, rel, target, &leaves))
		return NIL;
	foreach(cell, leaves)
		((Leaf *) lfirst(cell))->filter_keys = filter_keys;
	return leaves;
}

static Path *
leaf_path(const Leaf *leaf, int workers)
{
	ZmScanEstimate *scan = leaf->scan;
	Path *input = zm_scan_path(scan, NULL, workers);
	CustomPath *path = makeNode(CustomPath);
	Cost run = scan->read_cost +
			   (scan->quals.residual != NIL ? scan->emit_cost : 0) +
			   scan->rel->rows * list_length(leaf->target->exprs) * STEP_COST *
				   cpu_operator_cost;

	path->path = (Path){.type = T_CustomPath,
						.pathtype = T_CustomScan,
						.parent = scan->rel,
						.pathtarget = leaf->target,
						.parallel_safe = input->parallel_safe,
						.parallel_workers = workers,
						.rows = leaf->groups};
	path->path.total_cost = input->startup_cost +
							zm_parallel_run_cost(scan,
												 run * leaf->share,
												 workers) +
							leaf->groups * GROUP_COST * cpu_tuple_cost;
	path->path.startup_cost = path->path.total_cost;
	zm_path_inherit_disabled(&path->path, input);
	path->custom_paths = list_make1(input);
	path->custom_private = list_make2(makeInteger(leaf->options),
									  leaf->filter_keys);
	path->methods = &path_methods;
	return &path->path;
}

/* With workers, the path is a partial one in core's other sense too. */
Path *
zm_partial_path(PlannerInfo *root, RelOptInfo *input, List *leaves,
				PathTarget *target, int workers)
{
	List *paths = NIL;
	double rows = 0;
	Path *path;
	ListCell *cell;

	foreach(cell, leaves)
	{
		paths = lappend(paths, leaf_path(lfirst(cell), workers));
		rows += ((Leaf *) lfirst(cell))->groups;
	}

	path = linitial(paths);
	if (path->parent != input)
	{
		path = (Path *) create_append_path(root,
										   input,
										   workers ? NIL : paths,
										   workers ? paths : NIL,
										   NIL,
										   NULL,
										   workers,
										   workers > 0 &&
											   enable_parallel_append,
										   rows);
		path->pathtarget = target;
	}
	return path;
}

/* How many workers the pages to be read call for */
int
zm_partial_workers(RelOptInfo *input, List *leaves)
{
	double pages = 0;
	ListCell *cell;

	foreach(cell, leaves)
	{
		const Leaf *leaf = lfirst(cell);

		if (!leaf->scan->rel->consider_parallel)
			return 0;
		pages += leaf->scan->rel->pages * leaf->scan->share * leaf->share;
	}
	return compute_parallel_worker(input,
								   pages,
								   -1,
								   max_parallel_workers_per_gather);
}

/*
 * Of the extents that the conditions leave, the share that the map cannot
 * answer
 */
double
zm_partial_share_read(List *leaves)
{
	double all = 0;
	double read = 0;
	ListCell *cell;

	foreach(cell, leaves)
	{
		const Leaf *leaf = lfirst(cell);

		all += leaf->scan->read_cost;
		read += leaf->scan->read_cost * leaf->share;
	}
	return all > 0 ? read / all : 1;
}
