/*
 * parallel.c
 *	  What the processes of a parallel plan share about one ZoneScan.
 *
 * That is the cursor of a partial scan, the workers' statistics, and the
 * filters of joins above the Gather, which workers cannot build for
 * themselves.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "storage/predicate.h"

#include "scan/parallel.h"

/*
 * A scan that each process runs whole needs shared memory too, for all but the
 * cursor, and core gives that only to a parallel-aware node.  So the node
 * carries a copy of its plan that says so, until it is shut down.
 */
void
zm_parallel_prepare(ZmScanState *scan)
{
	PlanState *node = &scan->css.ss.ps;
	CustomScan *copy;

	if (node->plan->parallel_aware ||
		!(node->state->es_plannedstmt->parallelModeNeeded ||
		  IsParallelWorker()))
		return;

	copy = palloc(sizeof(CustomScan));
	*copy = *(CustomScan *) node->plan;
	copy->scan.plan.parallel_aware = true;
	scan->own_plan = node->plan;
	node->plan = &copy->scan.plan;
}

Size
zm_parallel_estimate(CustomScanState *node, ParallelContext *context)
{
	return offsetof(ZmShared, probes) +
		   list_length(((ZmScanState *) node)->probes) * sizeof(ZmSharedProbe);
}

/* The list is reordered as the scan runs, so go by the join. */
static ZmProbe *
find_probe(const ZmScanState *scan, const ZmProbeSpec *spec)
{
	ListCell *cell;

	foreach(cell, scan->probes)
	{
		ZmProbe *probe = lfirst(cell);

		if (probe->spec.join == spec->join && probe->spec.key == spec->key)
			return probe;
	}
	return NULL;
}

static void
export_filter(const ZmScanState *scan, ZmSharedProbe *shared)
{
	dsa_area *area = scan->css.ss.ps.state->es_query_dsa;
	ZmProbe *probe = find_probe(scan, &shared->spec);
	const ZmKeySet *set;

	if (DsaPointerIsValid(shared->set))
		dsa_free(area, shared->set);
	shared->set = InvalidDsaPointer;

	if (area == NULL || !shared->spec.beyond_gather ||
		(set = probe->fetch(probe->producer)) == NULL)
		return;
	shared->set = dsa_allocate(area, set->size);
	memcpy(dsa_get_address(area, shared->set), set, set->size);
}

/* From a worker to shared memory, or from there to the leader */
static void
pass_on_stats(ZmScanState *scan, ZmShared *shared)
{
	bool worker = IsParallelWorker();

	SpinLockAcquire(&shared->mutex);
	zm_stats_add(worker ? &shared->stats : &scan->stats,
				 worker ? &scan->stats : &shared->stats);
	for (int i = 0; i < shared->nprobes; i++)
	{
		ZmProbeStats *pooled = &shared->probes[i].stats;
		ZmProbe *probe = find_probe(scan, &shared->probes[i].spec);

		if (probe != NULL)
			zm_probe_stats_add(worker ? pooled : &probe->stats,
							   worker ? &probe->stats : pooled);
	}
	SpinLockRelease(&shared->mutex);
}

/*
 * The leader's scan is shut down before its Gather, and under a LIMIT workers
 * can still be running then.  They have finished when the Gather detaches the
 * segment.  An abort detaches it too, and may have freed the scan.
 */
static void
collect_stats(dsm_segment *segment, Datum memory)
{
	ZmShared *shared = (ZmShared *) DatumGetPointer(memory);

	if (IsTransactionState())
		pass_on_stats(shared->leader, shared);
}

/* Called with no worker running. */
void
zm_parallel_reinitialize(CustomScanState *node, ParallelContext *context,
						 void *memory)
{
	ZmShared *shared = memory;

	pg_atomic_init_u32(&shared->walk, ZM_WALK_UNDECIDED);
	pg_atomic_init_u32(&shared->next_extent, 0);
	for (int i = 0; i < (int) lengthof(shared->claimed); i++)
		pg_atomic_init_u32(&shared->claimed[i], 0);
	for (int i = 0; i < shared->nprobes; i++)
		export_filter((ZmScanState *) node, &shared->probes[i]);
	((ZmScanState *) node)->shared = shared;
}

void
zm_parallel_initialize(CustomScanState *node, ParallelContext *context,
					   void *memory)
{
	ZmScanState *scan = (ZmScanState *) node;
	ZmShared *shared = memset(memory, 0, zm_parallel_estimate(node, context));
	ListCell *cell;

	if (scan->options & ZM_SCAN_PARTIAL)
	{
		ZmMetaPage meta;

		/* As in open_map(): the lock, and only then the size */
		PredicateLockRelation(node->ss.ss_currentRelation,
							  node->ss.ps.state->es_snapshot);
		shared->nblocks = RelationGetNumberOfBlocks(
			node->ss.ss_currentRelation);
		zm_map_copy(node->ss.ss_currentRelation, &meta);
		shared->extent_blocks = meta.id.extent_blocks;
	}
	SpinLockInit(&shared->mutex);
	shared->leader = scan;
	if (context->seg != NULL)
		on_dsm_detach(context->seg, collect_stats, PointerGetDatum(shared));
	foreach(cell, scan->probes)
		shared->probes[shared->nprobes++].spec =
			((ZmProbe *) lfirst(cell))->spec;
	zm_parallel_reinitialize(node, context, memory);
}

static const ZmKeySet *
fetch_imported(void *set)
{
	return set;
}

void
zm_parallel_attach(CustomScanState *node, shm_toc *toc, void *memory)
{
	ZmScanState *scan = (ZmScanState *) node;
	MemoryContext caller = MemoryContextSwitchTo(
		node->ss.ps.state->es_query_cxt);

	scan->shared = memory;
	for (int i = 0; i < scan->shared->nprobes; i++)
	{
		const ZmSharedProbe *shared = &scan->shared->probes[i];

		if (DsaPointerIsValid(shared->set))
			scan->probes =
				lappend(scan->probes,
						zm_probe_create(shared->spec,
										fetch_imported,
										dsa_get_address(node->ss.ps.state
															->es_query_dsa,
														shared->set)));
	}
	MemoryContextSwitchTo(caller);
}

void
zm_parallel_shutdown(CustomScanState *node)
{
	ZmScanState *scan = (ZmScanState *) node;

	if (scan->own_plan != NULL)
		node->ss.ps.plan = scan->own_plan;
	if (scan->shared != NULL && IsParallelWorker())
		pass_on_stats(scan, scan->shared);
	scan->shared = NULL;
}
