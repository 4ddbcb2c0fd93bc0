/*
 * narrow.h
 *	  Narrowing a selection by a test of one column.
 *
 * These are templates: "test" must be an inline function and "arg" a local
 * variable, so that each use compiles to loops of its own.  A column at a fixed
 * offset is found, read and tested in one loop.  The loops store every row and
 * count only those that pass, so they do not branch on the data.
 *
 * Rows where the column is NULL are dropped.  The new length is returned.
 */
#ifndef ZM_NARROW_H
#define ZM_NARROW_H

#include "key/batch.h"

typedef bool (*ZmStoredTest)(const void *arg, const char *stored);
typedef bool (*ZmKeyTest)(const void *arg, int64 key);

/* Give one of the two tests; "encoding" is for the second. */
static pg_attribute_always_inline int
zm_narrow_at(const ZmBatch *batch, int offset, ZmRow *rows, int n,
			 ZmStoredTest stored_test, ZmEncoding encoding, ZmKeyTest key_test,
			 const void *arg)
{
	const char **data = batch->data;
	ptrdiff_t ahead = batch->ahead;
	Size count = 0;

	for (int i = 0; i < n; i++)
	{
		const char *stored = data[rows[i]] + offset;

		__builtin_prefetch(stored + ahead);
		rows[count] = rows[i];
		count += stored_test != NULL ?
					 stored_test(arg, stored) :
					 key_test(arg, zm_key_of_integer(encoding, stored));
	}
	return (int) count;
}

static pg_attribute_always_inline int
zm_narrow_by_stored(ZmBatch *batch, AttrNumber attnum, ZmRow *rows, int n,
					ZmStoredTest test, const void *arg)
{
	int offset = zm_batch_fixed_offset(batch, attnum);
	const char **stored = batch->stored;
	Size count = 0;

	if (offset >= 0)
		return zm_narrow_at(batch,
							offset,
							rows,
							n,
							test,
							ZM_ENCODING_NONE,
							NULL,
							arg);

	n = zm_batch_locate_values(batch, attnum, rows, n, rows);
	for (int i = 0; i < n; i++)
	{
		rows[count] = rows[i];
		count += test(arg, stored[i]);
	}
	return (int) count;
}

static pg_attribute_always_inline int
zm_narrow_by_key(ZmBatch *batch, AttrNumber attnum, ZmEncoding encoding,
				 ZmRow *rows, int n, ZmKeyTest test, const void *arg)
{
	int offset = zm_batch_fixed_offset(batch, attnum);
	int64 *keys = batch->keys;
	Size count = 0;

	if (offset >= 0 && encoding == ZM_ENCODING_INT16)
		return zm_narrow_at(batch,
							offset,
							rows,
							n,
							NULL,
							ZM_ENCODING_INT16,
							test,
							arg);
	if (offset >= 0 && encoding == ZM_ENCODING_INT32)
		return zm_narrow_at(batch,
							offset,
							rows,
							n,
							NULL,
							ZM_ENCODING_INT32,
							test,
							arg);
	if (offset >= 0 && encoding == ZM_ENCODING_INT64)
		return zm_narrow_at(batch,
							offset,
							rows,
							n,
							NULL,
							ZM_ENCODING_INT64,
							test,
							arg);

	n = zm_batch_locate_values(batch, attnum, rows, n, rows);
	zm_keys_of(encoding, batch->stored, n, keys);
	for (int i = 0; i < n; i++)
	{
		rows[count] = rows[i];
		count += test(arg, keys[i]);
	}
	return (int) count;
}

#endif
