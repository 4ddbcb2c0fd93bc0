/*
 * join.c
 *	  ZoneJoinFilter: a hash join's keys, sent to the scans on its probe side.
 *
 * A tap under the Hash node lists the keys.  The first scan to ask turns the
 * list into a filter.  That is valid exactly while the join has a hash table:
 * the join never pulls probe rows while it builds, and it rescans its probe
 * side, which makes the scans ask again, whenever it drops the table.
 *
 * Under a Parallel Hash each process publishes its list at the end of its
 * input, before core's barrier, and afterwards makes its own filter from all
 * the lists.
 */
#include "postgres.h"

#include "access/transam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "port/atomics.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "filter/compare.h"
#include "pushdown/join.h"
#include "pushdown/tap.h"
#include "pushdown/trace.h"
#include "scan/explain.h"

#define NODE_NAME "ZoneJoinFilter"

typedef struct JoinTap JoinTap;

typedef struct JoinKey
{
	JoinTap *tap;
	int position; /* in tap->keys */
	int label;
	Expr *expr;
	ExprState *state;
	ZmKeySource source;
	ZmKeyList *list; /* of this build */
	ZmKeySet *set;
} JoinKey;

struct JoinTap
{
	CustomScanState css;
	HashJoinState *join;
	List *keys;
	MemoryContext context;		/* of the lists and filters */
	dsa_pointer_atomic *chains; /* for each key, the published lists */
	bool build_first;
};

/* A published list follows this. */
typedef struct Link
{
	dsa_pointer next;
} Link;

/* The lists may take two thirds of work_mem, and the filters the rest. */
static Size
memory_third(const JoinTap *tap)
{
	return (Size) work_mem * 1024 / 3 / Max(list_length(tap->keys), 1);
}

static bool
is_shared(const JoinTap *tap)
{
	return castNode(HashState, innerPlanState(tap->join))->parallel_state !=
		   NULL;
}

static void
forget_keys(JoinTap *tap)
{
	ListCell *cell;

	MemoryContextReset(tap->context);
	foreach(cell, tap->keys)
	{
		JoinKey *key = lfirst(cell);

		key->list = NULL;
		key->set = NULL;
	}
}

static void
publish_keys(JoinTap *tap)
{
	dsa_area *area = tap->css.ss.ps.state->es_query_dsa;
	ListCell *cell;

	foreach(cell, tap->keys)
	{
		JoinKey *key = lfirst(cell);
		dsa_pointer pointer;
		Link *link;

		if (key->list == NULL)
			continue;
		pointer = dsa_allocate(area,
							   sizeof(Link) +
								   zm_keylist_size(key->list->nkeys));
		link = dsa_get_address(area, pointer);
		memcpy(link + 1, key->list, zm_keylist_size(key->list->nkeys));
		link->next = dsa_pointer_atomic_read(&tap->chains[key->position]);
		while (!dsa_pointer_atomic_compare_exchange(&tap->chains[key->position],
													&link->next,
													pointer))
			;
	}
	forget_keys(tap);
}

static TupleTableSlot *
exec_tap(CustomScanState *node)
{
	JoinTap *tap = (JoinTap *) node;
	TupleTableSlot *slot = ExecProcNode(outerPlanState(node));
	ExprContext *econtext = node->ss.ps.ps_ExprContext;
	MemoryContext caller;
	ListCell *cell;

	if (TupIsNull(slot))
	{
		if (is_shared(tap))
			publish_keys(tap);
		return NULL;
	}

	ResetExprContext(econtext);
	econtext->ecxt_outertuple = slot;
	caller = CurrentMemoryContext;
	foreach(cell, tap->keys)
	{
		JoinKey *key = lfirst(cell);
		bool isnull;
		Datum value;

		if (unlikely(key->list == NULL))
		{
			MemoryContextSwitchTo(tap->context);
			key->list = zm_keylist_create();
		}
		MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
		value = ExecEvalExpr(key->state, econtext, &isnull);
		if (isnull)
			break; /* as the Hash does; the row matches nothing */
		key->list = zm_keylist_add(key->list,
								   &key->source,
								   value,
								   2 * memory_third(tap));
	}
	MemoryContextSwitchTo(caller);
	return slot;
}

static List *
lists_of(const JoinKey *key)
{
	dsa_area *area = key->tap->css.ss.ps.state->es_query_dsa;
	List *lists = NIL;
	dsa_pointer pointer;

	if (!is_shared(key->tap))
		return key->list != NULL ? list_make1(key->list) : NIL;

	pointer = dsa_pointer_atomic_read(&key->tap->chains[key->position]);
	while (DsaPointerIsValid(pointer))
	{
		Link *link = dsa_get_address(area, pointer);

		lists = lappend(lists, link + 1);
		pointer = link->next;
	}
	return lists;
}

static const ZmKeySet *
fetch_filter(void *producer)
{
	JoinKey *key = producer;
	JoinTap *tap = key->tap;

	if (tap->join->hj_HashTable == NULL)
		return NULL;

	/* The join has cleared this, and looks at it if it builds again. */
	tap->join->hj_OuterNotEmpty |= tap->build_first;

	if (key->set == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(tap->context);

		key->set = zm_keyset_build(key->source.encoding,
								   lists_of(key),
								   memory_third(tap));
		if (key->list != NULL)
			pfree(key->list);
		key->list = NULL;
		MemoryContextSwitchTo(caller);
	}
	return key->set;
}

static void
rescan_tap(CustomScanState *node)
{
	forget_keys((JoinTap *) node);
	zm_tap_rescan(node);
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return list_length(((JoinTap *) node)->keys) * sizeof(dsa_pointer_atomic);
}

static void
attach_shared(CustomScanState *node, shm_toc *toc, void *memory)
{
	((JoinTap *) node)->chains = memory;
}

static void
initialize_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	JoinTap *tap = (JoinTap *) node;

	tap->chains = memory;
	for (int i = 0; i < list_length(tap->keys); i++)
		dsa_pointer_atomic_init(&tap->chains[i], InvalidDsaPointer);
}

/* A leader that comes late to the next build never runs or rescans its tap. */
static void
reinitialize_shared(CustomScanState *node, ParallelContext *context,
					void *memory)
{
	JoinTap *tap = (JoinTap *) node;
	dsa_area *area = node->ss.ps.state->es_query_dsa;

	for (int i = 0; i < list_length(tap->keys); i++)
	{
		dsa_pointer pointer = dsa_pointer_atomic_read(&tap->chains[i]);

		while (DsaPointerIsValid(pointer))
		{
			dsa_pointer next = ((Link *) dsa_get_address(area, pointer))->next;

			dsa_free(area, pointer);
			pointer = next;
		}
	}
	initialize_shared(node, context, memory);
	forget_keys(tap);
}

static void
explain_tap(CustomScanState *node, List *ancestors, ExplainState *es)
{
	ListCell *cell;

	foreach(cell, ((JoinTap *) node)->keys)
	{
		JoinKey *key = lfirst(cell);

		ExplainPropertyText(psprintf("Creates Join Filter %d", key->label),
							zm_explain_expression(node->ss.ps.plan,
												  (Node *) key->expr,
												  ancestors,
												  es,
												  true),
							es);
	}
}

static const CustomExecMethods exec_methods = {
	.CustomName = NODE_NAME,
	.BeginCustomScan = zm_tap_begin,
	.ExecCustomScan = exec_tap,
	.EndCustomScan = zm_tap_end,
	.ReScanCustomScan = rescan_tap,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = initialize_shared,
	.ReInitializeDSMCustomScan = reinitialize_shared,
	.InitializeWorkerCustomScan = attach_shared,
	.ExplainCustomScan = explain_tap,
};

static Node *
create_state(CustomScan *plan)
{
	JoinTap *tap = (JoinTap *) newNode(sizeof(JoinTap), T_CustomScanState);

	tap->css.methods = &exec_methods;
	tap->context = AllocSetContextCreate(CurrentMemoryContext,
										 NODE_NAME,
										 ALLOCSET_DEFAULT_SIZES);
	return (Node *) tap;
}

static const CustomScanMethods plan_methods = {
	.CustomName = NODE_NAME,
	.CreateCustomScanState = create_state,
};

/*
 * Choose how both sides make their keys: by our encodings if those agree with
 * the operator, or else by its hash functions.  Returns false if neither will
 * do.
 */
static bool
choose_keys(Oid opno, Oid build_type, ZmProbeSpec *probe, ZmKeySource *build)
{
	ZmOperator op;
	Oid build_hash;

	*build = (ZmKeySource){.collation = probe->collation};
	if (zm_operator_lookup(opno, probe->collation, false, &op) &&
		op.strategy == BTEqualStrategyNumber &&
		zm_types_share_keys(zm_type_lookup(op.left),
							zm_type_lookup(op.right)) &&
		zm_type_keys_match_equality(zm_type_lookup(op.left), op.collation))
	{
		build->encoding = zm_type_lookup(op.right)->encoding;
		return true;
	}

	/*
	 * A user's type could run a user's code on rows that the join never sees.
	 */
	build_type = getBaseType(build_type);
	if (opno >= FirstGenbkiObjectId || build_type >= FirstGenbkiObjectId ||
		get_typtype(build_type) == TYPTYPE_PSEUDO || !op_strict(opno) ||
		!get_op_hash_functions(opno, &probe->hash, &build_hash))
		return false;
	fmgr_info(build_hash, &build->hash);
	return true;
}

static JoinTap *
tap_of(HashJoinState *join)
{
	PlanState *hash = innerPlanState(join);
	JoinTap *tap = (JoinTap *) outerPlanState(hash);

	if (!zm_is_tap(outerPlanState(hash)))
	{
		tap = (JoinTap *) zm_tap_insert(hash, &plan_methods);
		tap->join = join;
	}
	return tap;
}

/*
 * Core fetches a probe row before it builds, in case there is none.  That row
 * is found with no filter, so allow it only where it is likely to be found at
 * once or to save the build: in a scan with conditions, right under the join.
 */
static void
attach_probe(JoinKey *key, ZmProbeSpec spec, const ZmSource *source)
{
	ZmScanState *scan = source->scan;
	JoinTap *tap = key->tap;
	ZmProbe *probe;

	spec.attnum = source->attnum;
	spec.beyond_gather = source->beyond_gather;
	if (key->source.encoding != ZM_ENCODING_NONE)
		spec.encoding = zm_type_lookup(source->type)->encoding;
	probe = zm_probe_create(spec, fetch_filter, key);
	probe->label = key->label;
	scan->probes = lappend(scan->probes, probe);

	tap->build_first |= outerPlanState(tap->join) != &scan->css.ss.ps ||
						(scan->complete == NIL && scan->css.ss.ps.qual == NULL);
	tap->join->hj_OuterNotEmpty |= tap->build_first;
}

/* Give the join a filter for each of its keys that comes from a ZoneScan. */
void
zm_join_add_filters(HashJoinState *join, bool cross_caches, int *last_label)
{
	const HashJoin *plan = (const HashJoin *) join->js.ps.plan;
	const Hash *hash = (const Hash *) innerPlan(plan);
	int cross = ZM_CROSS_GATHER | (cross_caches ? ZM_CROSS_CACHES : 0);
	int ntapped = 0;

	if (!zm_join_drops_unmatched(plan->join.jointype))
		return;

	for (int i = 0; i < list_length(plan->hashkeys); i++)
	{
		List *sources = zm_trace_expression(outerPlanState(join),
											list_nth(plan->hashkeys, i),
											cross,
											ZM_SCAN_JOIN_FILTER);
		ZmProbeSpec spec = {.join = plan->join.plan.plan_node_id,
							.key = i,
							.semi = plan->join.jointype == JOIN_SEMI,
							.collation = list_nth_oid(plan->hashcollations, i)};
		Expr *expr = list_nth(hash->hashkeys, i);
		ZmKeySource source;
		JoinKey *key;
		ListCell *cell;

		/* The Hash computes no key after a NULL one, so nor may we. */
		if (sources == NIL || contain_subplans((Node *) expr) ||
			(ntapped < i && zm_column_under_casts(expr) == NULL) ||
			!choose_keys(list_nth_oid(plan->hashoperators, i),
						 exprType((Node *) expr),
						 &spec,
						 &source))
			continue;

		key = palloc(sizeof(JoinKey));
		*key = (JoinKey){.tap = tap_of(join),
						 .label = ++*last_label,
						 .expr = expr,
						 .source = source};
		key->position = ntapped++;
		key->state = ExecInitExpr(expr, &key->tap->css.ss.ps);
		key->tap->keys = lappend(key->tap->keys, key);
		foreach(cell, sources)
			attach_probe(key, spec, lfirst(cell));
	}
}
