/*
 * compat.c
 *	  Server calls whose form differs between PostgreSQL 15 and 18, or by system.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_database.h"
#include "commands/cluster.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "storage/bufmgr.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "compat/compat.h"

/* Does this collation order strings as memcmp() does? */
bool
zm_collation_is_bytewise(Oid collation)
{
	if (!OidIsValid(collation))
		return false;
#if PG_VERSION_NUM >= 180000
	return pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}

/*
 * Add a zeroed block to the main fork and return it exclusively locked.  The
 * caller holds the extension lock.
 */
Buffer
zm_extend_relation(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	return ExtendBufferedRel(BMR_REL(rel),
							 MAIN_FORKNUM,
							 NULL,
							 EB_LOCK_FIRST | EB_SKIP_EXTENSION_LOCK);
#else
	return ReadBufferExtended(rel, MAIN_FORKNUM, P_NEW, RBM_ZERO_AND_LOCK, NULL);
#endif
}

/* Is this vacuum racing wraparound, and so to do nothing optional? */
bool
zm_vacuum_in_failsafe(Relation rel)
{
#if PG_VERSION_NUM >= 160000
	return VacuumFailsafeActive;
#else
	return vacuum_xid_failsafe_check(rel->rd_rel->relfrozenxid,
									 rel->rd_rel->relminmxid);
#endif
}

/* Has the current user the rights that VACUUM needs? */
bool
zm_may_maintain(Oid relid)
{
	Oid user = GetUserId();

#if PG_VERSION_NUM >= 170000
	return object_ownercheck(DatabaseRelationId, MyDatabaseId, user) ||
		   pg_class_aclcheck(relid, user, ACL_MAINTAIN) == ACLCHECK_OK;
#elif PG_VERSION_NUM >= 160000
	return object_ownercheck(DatabaseRelationId, MyDatabaseId, user) ||
		   object_ownercheck(RelationRelationId, relid, user);
#else
	return pg_database_ownercheck(MyDatabaseId, user) ||
		   pg_class_ownercheck(relid, user);
#endif
}

/* Rewrite a table as VACUUM FULL does.  The caller must not have it open. */
void
zm_cluster_relation(Oid relid)
{
	ClusterParams params = {0};

#if PG_VERSION_NUM >= 180000
	cluster_rel(table_open(relid, AccessExclusiveLock), InvalidOid, &params);
#else
	cluster_rel(relid, InvalidOid, &params);
#endif
}

/* With old_snapshot_threshold, a scan must see each page to notice that. */
bool
zm_snapshots_may_expire(void)
{
#if PG_VERSION_NUM >= 170000
	return false;
#else
	return old_snapshot_threshold >= 0;
#endif
}

/* A custom scan gets a buffer heap slot by calling this as it is created... */
void
zm_ask_for_heap_slot(CustomScanState *node)
{
#if PG_VERSION_NUM >= 160000
	node->slotOps = &TTSOpsBufferHeapTuple;
#endif
}

/* ...and this as it begins. */
void
zm_provide_heap_slot(CustomScanState *node)
{
#if PG_VERSION_NUM < 160000
	ScanState *scan = &node->ss;

	/* Core has compiled the expressions for a virtual slot. */
	ExecInitScanTupleSlot(scan->ps.state,
						  scan,
						  RelationGetDescr(scan->ss_currentRelation),
						  &TTSOpsBufferHeapTuple);
	scan->ps.subPlan = NIL;
	ExecAssignScanProjectionInfo(scan);
	scan->ps.qual = ExecInitQual(scan->ps.plan->qual, &scan->ps);
#endif
}

bool
zm_path_is_disabled(const Path *path)
{
#if PG_VERSION_NUM >= 180000
	return path->disabled_nodes > 0;
#else
	return path->startup_cost >= disable_cost;
#endif
}

/* Before 18, being disabled is part of the cost. */
void
zm_path_inherit_disabled(Path *path, const Path *from)
{
#if PG_VERSION_NUM >= 180000
	path->disabled_nodes = from->disabled_nodes;
#endif
}

/*
 * Drop shared buffers from this process's page tables.  Shared memory keeps its
 * contents, and the next access maps it again.  With huge pages the call
 * usually fails, and there is little to drop.
 */
void
zm_unmap_buffers(Buffer first, int count)
{
#ifdef __linux__
	char *start = BufferGetBlock(first);

	Assert(first > 0 && first + count <= NBuffers);
	start += -(uintptr_t) start % getpagesize();
	(void) madvise(start,
				   (char *) BufferGetBlock(first + count) - start,
				   MADV_DONTNEED);
#endif
}
