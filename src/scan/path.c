/*
 * path.c
 *	  Offering ZoneScan to the planner, and making its plan.
 *
 * ZoneScan replaces Seq Scan even where there is no condition, because a join
 * filter or a top-N needs a scan to land on.
 */
#include "postgres.h"

#include "access/table.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

#include "am/handler.h"
#include "filter/subject.h"
#include "scan/path.h"
#include "scan/rival.h"
#include "scan/scan.h"
#include "scan/settings.h"

/* Setting a scan up, in units of cpu_tuple_cost */
#define SETUP_TUPLES 400

/*
 * Planning a ZoneScan and reading one extent cost about this much, so a faster
 * lookup is left alone.
 */
#define LEAST_COST (40 * seq_page_cost)

/* A partition is tiny if it is under both of these. */
#define MIN_PARTITION_ROWS 400
#define MIN_PARTITION_PAGES 5

/* A scan per outer row can go badly wrong, so a hash join wins a close call. */
#define NESTED_LOOP_PENALTY 2

/* Parameterized paths are offered only if they skip at least this much. */
#define MAX_PARAMETERIZED_SHARE 0.5

#define MAX_CACHED_SHARE 0.33

static set_rel_pathlist_hook_type previous_hook;

static Plan *plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
					   List *tlist, List *clauses, List *children);

static List *
keep_private(PlannerInfo *root, List *private, RelOptInfo *child)
{
	return private;
}

static const CustomPathMethods path_methods = {
	.CustomName = ZM_SCAN_NAME,
	.PlanCustomPath = plan_scan,
	.ReparameterizeCustomPathByChild = keep_private,
};

/* NULL unless this is a ZoneScan path */
ZmScanEstimate *
zm_path_estimate(const Path *path)
{
	const CustomPath *custom = (const CustomPath *) path;

	if (!IsA(path, CustomPath) || custom->methods != &path_methods)
		return NULL;
	return linitial(custom->custom_private);
}

/* Will a bounded Sort take the rows of this query's scans and joins? */
bool
zm_is_top_n_query(const Query *query)
{
	return query->limitCount != NULL &&
		   query->limitOption != LIMIT_OPTION_WITH_TIES &&
		   query->sortClause != NIL && !query->hasAggs &&
		   !query->hasWindowFuncs && !query->hasTargetSRFs &&
		   query->groupClause == NIL && query->distinctClause == NIL &&
		   query->rowMarks == NIL;
}

/*
 * Heap reads a table of over a quarter of the buffers through a ring.  We count
 * only what is to be read, if that is a small part.  Filling buffers with a
 * larger part would make a cold scan slower than heap's.
 */
static bool
is_bulk_read(const ZmScanEstimate *estimate)
{
	double share = estimate->share > MAX_CACHED_SHARE ? 1 : estimate->share;

	return estimate->rel->pages * share > NBuffers / 4.0;
}

static Plan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		  List *clauses, List *children)
{
	const ZmScanEstimate *estimate = zm_path_estimate(&path->path);
	ZmQuals quals = zm_quals_classify(root, rel, clauses);
	CustomScan *plan = makeNode(CustomScan);
	int options = 0;

	if (path->path.parallel_aware)
		options |= ZM_SCAN_PARTIAL;
	if (is_bulk_read(estimate))
		options |= ZM_SCAN_BULK;
	if (zm_join_filter != ZM_JOIN_FILTER_OFF && !quals.has_side_effects)
		options |= ZM_SCAN_JOIN_FILTER;
	if (zm_join_filter == ZM_JOIN_FILTER_FORCE)
		options |= ZM_SCAN_JOIN_FORCE;
	if (zm_enable_join_minmax)
		options |= ZM_SCAN_JOIN_PRUNES;
	if (zm_enable_topn && !quals.has_side_effects &&
		zm_is_top_n_query(root->parse) &&
		(estimate->nextents >= 2 || IS_OTHER_REL(rel)))
		options |= ZM_SCAN_TOPN;

	plan->methods = &zm_scan_plan_methods;
	plan->flags = path->flags;
	plan->scan.scanrelid = rel->relid;
	plan->scan.plan.targetlist = tlist;
	plan->scan.plan.qual = extract_actual_clauses(quals.residual, false);
	plan->custom_exprs =
		list_make2(extract_actual_clauses(quals.complete, false),
				   copyObject(extract_actual_clauses(quals.advisory, false)));
	plan->custom_private = list_make2(makeInteger(options), quals.reasons);
	return &plan->scan.plan;
}

/* Starting from core's path keeps its row count and enable_seqscan. */
Path *
zm_scan_path(ZmScanEstimate *estimate, Relids outer, int workers)
{
	Path *plain =
		create_seqscan_path(estimate->root, estimate->rel, outer, workers);
	CustomPath *path = makeNode(CustomPath);
	Cost setup = SETUP_TUPLES * cpu_tuple_cost;
	Cost run = estimate->read_cost + estimate->emit_cost;

	if (!bms_equal(outer, estimate->rel->lateral_relids))
		run *= NESTED_LOOP_PENALTY;
	run = zm_parallel_run_cost(estimate, run, workers);

	path->path = *plain;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.total_cost = plain->startup_cost + setup + run +
							plain->rows * plain->pathtarget->cost.per_tuple;
	path->path.total_cost = Min(path->path.total_cost, plain->total_cost);
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN |
				  CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &path_methods;
	path->custom_private = list_make1(estimate);
	pfree(plain);
	return &path->path;
}

/* Take the Seq Scan out of a list of paths, and return it. */
static Path *
remove_seqscan(List **paths)
{
	ListCell *cell;

	foreach(cell, *paths)
	{
		Path *path = lfirst(cell);

		if (path->pathtype == T_SeqScan)
		{
			*paths = list_delete_cell(*paths, cell);
			return path;
		}
	}
	return NULL;
}

static bool
is_untried_column(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *class,
				  EquivalenceMember *member, void *arg)
{
	List **tried = arg;

	if (list_member_ptr(*tried, class) ||
		zm_column_under_casts(member->em_expr) == NULL)
		return false;
	*tried = lappend(*tried, class);
	return true;
}

static List *
movable_join_clauses(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = list_copy(rel->joininfo);
	List *tried = NIL;
	ListCell *cell;

	for (int before = -1; rel->has_eclass_joins && list_length(tried) > before;)
	{
		before = list_length(tried);
		clauses =
			list_concat(clauses,
						generate_implied_equalities_for_column(root,
															   rel,
															   is_untried_column,
															   &tried,
															   rel->lateral_referencers));
	}
	foreach(cell, clauses)
	{
		if (!join_clause_is_movable_to(lfirst(cell), rel))
			clauses = foreach_delete_current(clauses, cell);
	}
	return clauses;
}

static bool
tests_clustered_column(ZmScanEstimate *base, RestrictInfo *clause)
{
	ZmCompiler compiler = {.varno = base->rel->relid, .root = base->root};
	int attnum;

	if (contain_volatile_functions((Node *) clause))
		return false;
	zm_compile(&compiler, clause->clause);
	return bms_get_singleton_member(compiler.columns, &attnum) &&
		   zm_scan_spread(base, (AttrNumber) attnum) <= MAX_PARAMETERIZED_SHARE;
}

/* For the inner side of a nested loop */
static void
add_parameterized_paths(PlannerInfo *root, RelOptInfo *rel,
						ZmScanEstimate *base)
{
	List *offered = NIL;
	ListCell *cell;

	foreach(cell, movable_join_clauses(root, rel))
	{
		RestrictInfo *clause = lfirst(cell);
		Relids outer = bms_del_member(bms_union(clause->clause_relids,
												rel->lateral_relids),
									  (int) rel->relid);
		ParamPathInfo *info;

		if (bms_equal(outer, rel->lateral_relids) ||
			zm_least_rival_cost(root, rel, outer) < LEAST_COST ||
			!tests_clustered_column(base, clause))
			continue;
		info = get_baserel_parampathinfo(root, rel, outer);
		if (list_member_ptr(offered, info))
			continue;
		offered = lappend(offered, info);
		add_path(rel,
				 zm_scan_path(zm_scan_estimate(root, rel, info->ppi_clauses),
							  outer,
							  0));
	}
}

static bool
can_scan(RelOptInfo *rel, RangeTblEntry *rte)
{
	Relation table;
	ListCell *cell;
	bool ours;

	if (!zm_enable_scan || rte->rtekind != RTE_RELATION || rte->inh ||
		rte->tablesample != NULL || IS_DUMMY_REL(rel) ||
		zm_snapshots_may_expire())
		return false;

	table = table_open(rte->relid, NoLock);
	ours = zm_is_zonemap_table(table);
	table_close(table, NoLock);

	foreach(cell, rel->baserestrictinfo)
		ours &= !IsA(lfirst_node(RestrictInfo, cell)->clause, CurrentOfExpr);
	return ours;
}

/* Setting up a ZoneScan for each of many such would cost more than it saves. */
bool
zm_is_tiny_partition(const RelOptInfo *rel)
{
	return IS_OTHER_REL(rel) && rel->pages < MIN_PARTITION_PAGES &&
		   rel->tuples < MIN_PARTITION_ROWS;
}

/* NULL if the relation has no unparameterized ZoneScan among its paths */
ZmScanEstimate *
zm_offered_estimate(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);

		if (IsA(path, ProjectionPath))
			path = ((ProjectionPath *) path)->subpath;
		if (zm_path_estimate(path) != NULL && path->param_info == NULL)
			return zm_path_estimate(path);
	}
	return NULL;
}

/*
 * The estimate for an unparameterized ZoneScan of a relation, if it can have
 * one
 */
ZmScanEstimate *
zm_rel_estimate(PlannerInfo *root, RelOptInfo *rel)
{
	ZmScanEstimate *estimate;

	if (!IS_SIMPLE_REL(rel) || !bms_is_empty(rel->lateral_relids))
		return NULL;
	estimate = zm_offered_estimate(rel);
	if (estimate == NULL && can_scan(rel, planner_rt_fetch(rel->relid, root)))
		estimate = zm_scan_estimate(root, rel, NIL);
	return estimate;
}

static void
add_partial_scan_path(RelOptInfo *rel, ZmScanEstimate *estimate)
{
	int workers = compute_parallel_worker(rel,
										  rel->pages * estimate->share,
										  -1,
										  max_parallel_workers_per_gather);

	remove_seqscan(&rel->partial_pathlist);
	if (workers > 0)
		add_partial_path(rel, zm_scan_path(estimate, NULL, workers));
}

static void
add_scan_paths(PlannerInfo *root, RelOptInfo *rel, Index rti,
			   RangeTblEntry *rte)
{
	bool has_joins = rel->joininfo != NIL || rel->has_eclass_joins;
	ZmScanEstimate *estimate;
	Path *seqscan;

	if (previous_hook != NULL)
		previous_hook(root, rel, rti, rte);
	if (zm_least_rival_cost(root, rel, NULL) < LEAST_COST ||
		zm_is_tiny_partition(rel) || !can_scan(rel, rte))
		return;

	estimate = zm_scan_estimate(root, rel, NIL);
	seqscan = remove_seqscan(&rel->pathlist);
	add_path(rel, zm_scan_path(estimate, rel->lateral_relids, 0));

	if (rel->consider_parallel && bms_is_empty(rel->lateral_relids))
		add_partial_scan_path(rel, estimate);
	if (estimate->nextents >= 2 && enable_nestloop)
		add_parameterized_paths(root, rel, estimate);

	/* Where it has lost, a join filter may yet make it win. */
	if (has_joins && !IS_OTHER_REL(rel) && bms_is_empty(rel->lateral_relids) &&
		zm_offered_estimate(rel) == NULL)
		rel->pathlist = lappend(rel->pathlist, zm_scan_path(estimate, NULL, 0));

	/*
	 * Core can reparameterize only its own paths, to match this one's
	 * siblings.
	 */
	if (seqscan != NULL && IS_OTHER_REL(rel) && has_joins)
		rel->pathlist = lappend(rel->pathlist, seqscan);
}

void
zm_path_init(void)
{
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_scan_paths;
}
