/*
 * compat.h
 *	  The newest server's interfaces, offered on older servers.
 */
#ifndef ZM_COMPAT_H
#define ZM_COMPAT_H

#include "access/tableam.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"
#include "utils/acl.h"
#include "utils/guc.h"

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "zonemap needs PostgreSQL 15 to 18"
#endif

#if !defined(HAVE_INT128) || SIZEOF_VOID_P < 8
#error "zonemap needs a 64-bit platform"
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define zm_vacuum_delay_point() vacuum_delay_point(false)
#define zm_row_compare_strategy(expr) ((int) (expr)->cmptype)
#else
#define zm_vacuum_delay_point() vacuum_delay_point()
#define zm_row_compare_strategy(expr) ((int) (expr)->rctype)
#endif

#if PG_VERSION_NUM >= 170000
#define zm_estimate_array_length(root, array) estimate_array_length(root, array)
#else
#define zm_estimate_array_length(root, array) estimate_array_length(array)
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define zm_pgstat_returned(rel) ((rel)->pgstat_info->counts.tuples_returned)
#define zm_group_clause(root) ((root)->processed_groupClause)
#define zm_relation_locator(rel) ((rel)->rd_locator)
#define zm_tuplesort_next_datum(sort, value, isnull) \
	tuplesort_getdatum(sort, true, true, value, isnull, NULL)
#else
typedef bool TU_UpdateIndexes;
#define zm_pgstat_returned(rel) ((rel)->pgstat_info->t_counts.t_tuples_returned)
#define zm_group_clause(root) ((root)->parse->groupClause)
#define zm_relation_locator(rel) ((rel)->rd_node)
#define zm_tuplesort_next_datum(sort, value, isnull) \
	tuplesort_getdatum(sort, true, value, isnull, NULL)
#endif

/* Right anti joins came in 16, and right semi joins in 18. */
static inline bool
zm_is_right_semi_or_anti_join(JoinType type)
{
#if PG_VERSION_NUM >= 180000
	return type == JOIN_RIGHT_ANTI || type == JOIN_RIGHT_SEMI;
#elif PG_VERSION_NUM >= 160000
	return type == JOIN_RIGHT_ANTI;
#else
	return false;
#endif
}

extern bool zm_collation_is_bytewise(Oid collation);
extern Buffer zm_extend_relation(Relation rel);
extern void zm_unmap_buffers(Buffer first, int count);
extern bool zm_vacuum_in_failsafe(Relation rel);
extern bool zm_may_maintain(Oid relid);
extern void zm_cluster_relation(Oid relid);
extern bool zm_snapshots_may_expire(void);
extern void zm_ask_for_heap_slot(CustomScanState *node);
extern void zm_provide_heap_slot(CustomScanState *node);
extern bool zm_path_is_disabled(const Path *path);
extern void zm_path_inherit_disabled(Path *path, const Path *from);

#endif
