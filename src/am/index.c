/*
 * index.c
 *	  The callbacks that build indexes.
 *
 * Heap's versions call heap_getnext(), which refuses a table whose rd_tableam
 * is not heap's own.  So the table poses as a heap while they run.
 */
#include "postgres.h"

#include "access/xact.h"
#include "storage/ipc.h"
#include "utils/inval.h"

#include "am/handler.h"
#include "am/index.h"
#include "map/writer.h"

/* A stack, because an index expression can do anything. */
typedef struct Pose
{
	Relation table;
	CommandId command;
	struct Pose *outer;
} Pose;

static Pose *poses;

/* Rebuilding a relcache entry restores its rd_tableam. */
static void
keep_posing(Datum arg, Oid relid)
{
	for (Pose *pose = poses; pose != NULL; pose = pose->outer)
		pose->table->rd_tableam = GetHeapamTableAmRoutine();
}

void
zm_index_init(void)
{
	CacheRegisterRelcacheCallback(keep_posing, 0);
}

static void
begin_pose(Pose *pose, Relation table)
{
	*pose = (Pose){table, GetCurrentCommandId(false), poses};
	poses = pose;
	keep_posing(0, InvalidOid);
}

static void
drop_pose(int code, Datum arg)
{
	poses->table->rd_tableam = &zm_routine;
	poses = poses->outer;
}

static void
end_pose(const Pose *pose)
{
	drop_pose(0, 0);

	/*
	 * A function that lies about being immutable may have written to the
	 * "heap".
	 */
	if (GetCurrentCommandId(false) != pose->command)
		zm_writer_distrust_map(pose->table);
}

double
zm_index_build_range_scan(Relation table, Relation index, IndexInfo *info,
						  bool allow_sync, bool anyvisible, bool progress,
						  BlockNumber start, BlockNumber nblocks,
						  IndexBuildCallback callback, void *callback_state,
						  TableScanDesc scan)
{
	Pose pose;
	double ntuples;

	begin_pose(&pose, table);
	PG_ENSURE_ERROR_CLEANUP(drop_pose, 0);
	{
		ntuples = table->rd_tableam->index_build_range_scan(table,
															index,
															info,
															allow_sync,
															anyvisible,
															progress,
															start,
															nblocks,
															callback,
															callback_state,
															scan);
	}
	PG_END_ENSURE_ERROR_CLEANUP(drop_pose, 0);
	end_pose(&pose);
	return ntuples;
}

void
zm_index_validate_scan(Relation table, Relation index, IndexInfo *info,
					   Snapshot snapshot, ValidateIndexState *state)
{
	Pose pose;

	begin_pose(&pose, table);
	PG_ENSURE_ERROR_CLEANUP(drop_pose, 0);
	{
		table->rd_tableam->index_validate_scan(table,
											   index,
											   info,
											   snapshot,
											   state);
	}
	PG_END_ENSURE_ERROR_CLEANUP(drop_pose, 0);
	end_pose(&pose);
}
