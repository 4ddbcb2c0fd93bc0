/*
 * early_path.c
 *	  Aggregating a table before it is joined.
 *
 * Take a stack of hash joins with one table on all their probe sides.  Rows
 * that agree in every column that the joins and the grouping use will meet the
 * same partners and land in the same groups.  So they can go through the joins
 * as one row of partial aggregates, which Finalize Aggregate then adds in once
 * for each partner.  Aggregates of the partners' columns are left to weigh.c.
 *
 * A "filter key" is a column whose only use is as the one key of a join that
 * passes on nothing of its build side.  If at run time the join's filter turns
 * out to be exact, and no row can have two partners, all values that pass it
 * are as good as each other, and the first stands for the rest.
 *
 * The joins are those that the planner has chosen for whole rows.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"

#include "filter/keyset.h"
#include "filter/subject.h"
#include "pushdown/groups.h"
#include "pushdown/partial_path.h"
#include "pushdown/planner.h"
#include "pushdown/totals.h"
#include "pushdown/trace.h"
#include "pushdown/weigh.h"
#include "scan/settings.h"

/* Grouping pays for itself from this many rows to a group, and in all. */
#define MIN_ROWS_PER_GROUP 4
#define MIN_ROWS 200

/* What a row costs in one join beyond its grouping, in cpu_tuple_cost */
#define JOIN_ROW_COST 3

typedef struct Stack
{
	PlannerInfo *root;
	List *joins;	   /* HashPaths, the lowest first */
	Path *scan;		   /* of the table */
	List *keys;		   /* the table's columns that are needed above it */
	List *filter_keys; /* positions in "keys" */
	List *totals;	   /* partial Aggrefs of the table */
	List *weighed;	   /* and of other tables */
	Aggref *count;	   /* among the totals, if any is weighed */
} Stack;

static bool
find_joins(Stack *stack, Path *path)
{
	if (IsA(path, ProjectionPath))
		path = ((ProjectionPath *) path)->subpath;

	for (; IsA(path, HashPath); path = ((JoinPath *) path)->outerjoinpath)
	{
		JoinPath *join = (JoinPath *) path;

		if ((join->jointype != JOIN_INNER && join->jointype != JOIN_SEMI &&
			 join->jointype != JOIN_LEFT && join->jointype != JOIN_ANTI) ||
			zm_may_have_side_effects(
				extract_actual_clauses(join->joinrestrictinfo, false)))
			return false;
		stack->joins = lcons(join, stack->joins);
	}
	stack->scan = path;
	return stack->joins != NIL && path->param_info == NULL &&
		   path->parent->reloptkind == RELOPT_BASEREL;
}

static Aggref *
make_partial_count(void)
{
	Aggref *count = makeNode(Aggref);

	count->aggfnoid = F_COUNT_;
	count->aggtype = count->aggtranstype = INT8OID;
	count->aggstar = true;
	count->aggkind = AGGKIND_NORMAL;
	count->aggsplit = AGGSPLIT_INITIAL_SERIAL;
	count->aggno = count->aggtransno = count->location = -1;
	return count;
}

/* Returns false for GROUPING(), or an aggregate that needs each row. */
static bool
find_columns(Stack *stack, const PathTarget *target)
{
	RelOptInfo *table = stack->scan->parent;
	List *grouped = NIL;
	ListCell *cell;

	foreach(cell,
			pull_var_clause((Node *) target->exprs, PVC_INCLUDE_AGGREGATES))
	{
		Node *node = lfirst(cell);
		ZmTotal total;

		if (IsA(node, Var))
			grouped = lappend(grouped, node);
		else if (!IsA(node, Aggref) || !zm_total_parse((Aggref *) node, &total))
			return false;
		else if (bms_is_subset(pull_varnos(stack->root, node), table->relids))
			stack->totals = lappend(stack->totals, node);
		else
			stack->weighed = lappend(stack->weighed, node);
	}
	if (stack->weighed != NIL)
	{
		stack->count = make_partial_count();
		stack->totals = lappend(stack->totals, stack->count);
	}

	/* Member zero of attr_needed stands for the target list and HAVING. */
	foreach(cell, table->reltarget->exprs)
	{
		Var *column = lfirst_node(Var, cell);

		if (bms_next_member(table->attr_needed[column->varattno -
											   table->min_attr],
							0) > 0 ||
			list_member(grouped, column))
			stack->keys = lappend(stack->keys, column);
	}
	return stack->keys != NIL;
}

static inline bool
has_filter(const JoinPath *join)
{
	return (join->jointype == JOIN_INNER || join->jointype == JOIN_SEMI) &&
		   zm_join_filter != ZM_JOIN_FILTER_OFF;
}

/* How many rows get past the join filters, in one process */
static double
count_rows(const Stack *stack)
{
	double rows = stack->scan->rows;
	ListCell *cell;

	foreach(cell, stack->joins)
	{
		const JoinPath *join = lfirst(cell);

		if (has_filter(join))
			rows *= Min(join->path.rows / join->outerjoinpath->rows, 1);
	}
	return rows;
}

static List *
columns_of(List *clauses)
{
	return pull_var_clause((Node *) extract_actual_clauses(clauses, false), 0);
}

/* The plain columns among a join's hash keys, of either side */
static List *
key_columns(const JoinPath *join)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, ((const HashPath *) join)->path_hashclauses)
	{
		OpExpr *clause = castNode(OpExpr,
								  lfirst_node(RestrictInfo, cell)->clause);
		ListCell *operand;

		foreach(operand, clause->args)
		{
			if (zm_column_under_casts(lfirst(operand)) != NULL)
				columns = lappend(columns,
								  zm_column_under_casts(lfirst(operand)));
		}
	}
	return columns;
}

/* The join's filter key, as a position in stack->keys, or -1 */
static int
find_filter_key(const Stack *stack, const JoinPath *join)
{
	List *outputs = join->path.pathtarget->exprs;
	List *used = list_copy(outputs);
	ListCell *cell;

	/* Under a UNION ALL, two keys could be one column. */
	if (!has_filter(join) || list_length(join->joinrestrictinfo) != 1 ||
		bms_overlap(pull_varnos(stack->root, (Node *) outputs),
					join->innerjoinpath->parent->relids) ||
		planner_rt_fetch(stack->scan->parent->relid, stack->root)->rtekind !=
			RTE_RELATION)
		return -1;

	foreach(cell, stack->joins)
	{
		if (lfirst(cell) != join)
			used = list_concat(used,
							   columns_of(((JoinPath *) lfirst(cell))
											  ->joinrestrictinfo));
	}

	foreach(cell, stack->keys)
	{
		if (!list_member(used, lfirst(cell)) &&
			list_member(key_columns(join), lfirst(cell)))
			return foreach_current_index(cell);
	}
	return -1;
}

/* A guess, which takes a table's integer keys to be 1, 2, 3 and so on */
static bool
will_be_exact(const JoinPath *join, const Var *key)
{
	const ZmType *type = zm_type_lookup(key->vartype);
	const RelOptInfo *build = join->innerjoinpath->parent;

	return type != NULL && zm_encoding_is_integer(type->encoding) &&
		   zm_keys_are_dense(build->rows, build->tuples);
}

/*
 * Note the filter keys, and estimate the groups.  Any other key with a filter
 * is taken to have as many values as the build side has rows: the table's
 * statistics know nothing of the filter, and often count too few.
 */
static double
examine_keys(Stack *stack, double rows)
{
	List *others = stack->keys;
	double groups = 1;
	ListCell *cell;

	foreach(cell, stack->joins)
	{
		const JoinPath *join = lfirst(cell);
		List *rest = list_difference(others, key_columns(join));
		int position = find_filter_key(stack, join);

		if (!has_filter(join) || list_length(rest) == list_length(others))
			continue;
		others = rest;
		if (position >= 0)
			stack->filter_keys = lappend_int(stack->filter_keys, position);
		if (position < 0 ||
			!will_be_exact(join, list_nth(stack->keys, position)))
			groups *= Max(join->innerjoinpath->parent->rows, 1);
	}
	if (others != NIL)
		groups *= estimate_num_groups(stack->root, others, rows, NULL, NULL);
	return groups;
}

/* A node's output, with the partial aggregates in place of their arguments */
static PathTarget *
target_for(const Stack *stack, const Path *path)
{
	PathTarget *target = create_empty_pathtarget();
	ListCell *cell;

	foreach(cell, path->pathtarget->exprs)
	{
		Var *column = lfirst_node(Var, cell);

		if ((Index) column->varno != stack->scan->parent->relid ||
			list_member(stack->keys, column))
			add_column_to_pathtarget(target, (Expr *) column, 0);
	}
	add_new_columns_to_pathtarget(target, stack->totals);
	return set_pathtarget_cost_width(stack->root, target);
}

/*
 * Copy the joins onto a new probe side, which stands for "rows" and of which
 * the map leaves a share to be "read".  A join's saving stops at the cost of
 * the grouping below it.
 */
static Path *
restack(const Stack *stack, Path *outer, double rows, double read)
{
	double share = outer->rows / rows;
	Cost grouping = outer->total_cost;
	Cost saved = 0;
	ListCell *cell;

	foreach(cell, stack->joins)
	{
		HashPath *join = palloc(sizeof(HashPath));
		Path *path = &join->jpath.path;
		Cost run;
		Cost least;

		*join = *lfirst_node(HashPath, cell);
		join->jpath.outerjoinpath = outer;
		saved += (1 - share) * rows * JOIN_ROW_COST * cpu_tuple_cost;
		path->pathtarget = target_for(stack, path);
		path->rows = clamp_row_est(path->rows * share);
		run = path->total_cost - path->startup_cost;

		/* Unlike the grouping's cost, the join's knows what a filter skips. */
		least = Max(share * run, Min(grouping, read * run / 2));
		path->total_cost = path->startup_cost +
						   Max(read * (run - saved), least);
		outer = path;
	}
	return outer;
}

static Path *
aggregate_early(Stack *stack, PathTarget *target)
{
	PlannerInfo *root = stack->root;
	RelOptInfo *table = stack->scan->parent;
	double rows = count_rows(stack);
	PathTarget *early;
	List *leaves;
	double groups;
	ZmFeed feed;
	Path *path;

	if (rows < MIN_ROWS || !find_columns(stack, target))
		return NULL;

	/* Anything else in between, such as Unique, would be lost. */
	feed = zm_feed_of(stack->scan, linitial(stack->keys));
	if (!feed.only_scans || feed.nscans == 0)
		return NULL;

	groups = examine_keys(stack, rows);
	early = target_for(stack, stack->scan);
	if (groups * feed.nscans * MIN_ROWS_PER_GROUP > rows ||
		!zm_groups_fit_in_memory(groups, early))
		return NULL;

	leaves = zm_partial_leaves(root, table, early, stack->filter_keys);
	if (leaves == NIL)
		return NULL;

	path = zm_partial_path(root,
						   table,
						   leaves,
						   early,
						   stack->scan->parallel_workers);
	path->rows = clamp_row_est(groups * feed.nscans);
	path = restack(stack, path, rows, zm_partial_share_read(leaves));
	if (stack->weighed != NIL)
		return zm_weigh_path(root, path, target, stack->weighed, stack->count);
	return (Path *) create_projection_path(root, path->parent, path, target);
}

/*
 * A path that computes "target", which is grouping expressions and partial
 * aggregates, from the cheapest of a join's paths that can.  NULL if none can.
 */
Path *
zm_aggregate_below_joins(PlannerInfo *root, List *paths, PathTarget *target)
{
	ListCell *cell;

	/* With no placeholders, the targets of scans and joins are only columns. */
	if (root->placeholder_list != NIL ||
		zm_may_have_side_effects(target->exprs))
		return NULL;

	foreach(cell, paths)
	{
		Stack stack = {root};

		if (find_joins(&stack, lfirst(cell)))
			return aggregate_early(&stack, target);
	}
	return NULL;
}
