/*
 * sample.c
 *	  A few rows from along a table, and what they show of a column.
 *
 * The positions look random but are fixed, so a figure changes only with the
 * table.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "mb/pg_wchar.h"
#include "utils/snapmgr.h"

#include "api/sample.h"

#define BLOCKS_TRIED 8
#define NLEVELS 8

/* Somewhere in the i'th of "count" equal parts of 0 to total - 1 */
uint32
zm_sample_position(uint32 i, uint32 count, uint32 total)
{
	uint32 first = (uint32) ((uint64) i * total / count);
	uint32 end = (uint32) ((uint64) (i + 1) * total / count);

	return first + (uint32) (zm_hash_key(i) >> 32) % Max(end - first, 1);
}

/*
 * Put the block's visible row at this share of the way through it into "row".
 */
static bool
fetch_from_block(Relation table, BlockNumber block, double place,
				 TupleTableSlot *row)
{
	OffsetNumber visible[MaxHeapTuplesPerPage];
	ItemPointerData first;
	ItemPointerData last;
	TableScanDesc scan;
	int count = 0;

	ItemPointerSet(&first, block, FirstOffsetNumber);
	ItemPointerSet(&last, block, MaxHeapTuplesPerPage);
	scan = table_beginscan_tidrange(table, GetActiveSnapshot(), &first, &last);
	while (table_scan_getnextslot_tidrange(scan, ForwardScanDirection, row))
		visible[count++] = ItemPointerGetOffsetNumber(&row->tts_tid);
	table_endscan(scan);

	if (count == 0)
		return false;
	ItemPointerSetOffsetNumber(&first, visible[(int) (place * count)]);
	return table_tuple_fetch_row_version(table,
										 &first,
										 GetActiveSnapshot(),
										 row);
}

ZmSample
zm_sample_rows(Relation table)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(table);
	TupleDesc desc = CreateTupleDescCopyConstr(RelationGetDescr(table));
	TupleTableSlot *row = table_slot_create(table, NULL);
	ZmSample sample = {0};

	for (uint32 i = 0; i < ZM_SAMPLE_ROWS; i++)
	{
		BlockNumber block = zm_sample_position(i, ZM_SAMPLE_ROWS, nblocks);
		BlockNumber end = (BlockNumber) Min((uint64) block + BLOCKS_TRIED,
											nblocks);

		/*
		 * Going through each page in step keeps a small table's rows in order.
		 */
		while (block < end &&
			   !fetch_from_block(table,
								 block,
								 (i * nblocks % ZM_SAMPLE_ROWS + 0.5) /
									 ZM_SAMPLE_ROWS,
								 row))
			block++;
		if (block < end)
			sample.rows[sample.count++] =
				ExecCopySlot(MakeSingleTupleTableSlot(desc, &TTSOpsVirtual),
							 row);
	}
	ExecDropSingleTupleTableSlot(row);
	return sample;
}

static ZmValue
value_of(const ZmSample *sample, int i, const ZmSlot *column)
{
	ZmValue value = {0};
	Datum datum = slot_getattr(sample->rows[i], column->attnum, &value.isnull);

	return value.isnull ? value : zm_value_of_datum(column->encoding, datum);
}

/* An equality test for each sampled value that is not NULL */
List *
zm_sample_tests(const ZmSample *sample, const ZmSlot *column)
{
	List *tests = NIL;

	for (int i = 0; i < sample->count; i++)
	{
		ZmValue value = value_of(sample, i, column);

		if (!value.isnull)
			tests = lappend(tests,
							zm_test_of_value((AttrNumber) column->attnum,
											 column->encoding,
											 &value));
	}
	return tests;
}

/* One character per row, as high as the value's rank; a space for NULL */
char *
zm_sample_sparkline(const ZmSample *sample, const ZmSlot *column)
{
	bool is_string = zm_encoding_is_string(column->encoding);
	ZmValue values[ZM_SAMPLE_ROWS];
	StringInfoData line;

	for (int i = 0; i < sample->count; i++)
		values[i] = value_of(sample, i, column);

	initStringInfo(&line);
	for (int i = 0; i < sample->count; i++)
	{
		int lower = 0;
		int valued = 0;

		for (int j = 0; j < sample->count && !values[i].isnull; j++)
		{
			if (values[j].isnull)
				continue;
			valued++;
			lower += is_string ? zm_string_compare(values[j].string,
												   values[i].string) < 0 :
								 values[j].key < values[i].key;
		}

		if (valued == 0)
			appendStringInfoChar(&line, ' ');
		else if (GetDatabaseEncoding() == PG_UTF8) /* U+2581 to U+2588 */
			appendStringInfo(&line,
							 "\xE2\x96%c",
							 0x81 + lower * NLEVELS / valued);
		else
			appendStringInfoChar(&line, "_.:-=+*#"[lower * NLEVELS / valued]);
	}
	return line.data;
}
