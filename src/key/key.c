/*
 * key.c
 *	  From a value to its key, and back.
 */
#include "postgres.h"

#include <math.h>
#include <sys/socket.h>

#include "port/pg_bswap.h"
#include "utils/float.h"
#include "utils/inet.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "key/key.h"

#define SIGN_BIT (UINT64CONST(1) << 63)

/* As in float8_cmp: -0 equals 0, and all NaNs are equal and greatest. */
int64
zm_key_of_double(double value)
{
	int64 bits;

	if (unlikely(isnan(value)))
		return PG_INT64_MAX;
	memcpy(&bits, &value, sizeof(bits));
	return bits < 0 ? -(bits & PG_INT64_MAX) : bits;
}

/* Keys below that of -Infinity, which no value has, give -Infinity. */
double
zm_double_of_key(int64 key)
{
	uint64 bits = key < 0 ? -(uint64) key | SIGN_BIT : (uint64) key;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return key < 0 && (isnan(value) || key == PG_INT64_MIN) ?
			   -get_float8_infinity() :
			   value;
}

/* The span that interval_cmp compares, clamped */
static int64
key_of_interval(const Interval *interval)
{
	int64 days = (int64) interval->month * DAYS_PER_MONTH + interval->day;
	int128 span = (int128) days * USECS_PER_DAY + interval->time;

	return (int64) Max(Min(span, PG_INT64_MAX), PG_INT64_MIN);
}

/* The family, then the first 63 bits of the network part of the address */
static int64
key_of_inet(const char *stored)
{
	ZmString payload = zm_payload_of(stored);
	inet_struct address = {0};
	uint64 bits;

	memcpy(&address, payload.data, Min(payload.length, (int) sizeof(address)));
	bits = pg_ntoh64(zm_load64((const char *) address.ipaddr));
	if (address.bits < 64)
		bits &= ~(PG_UINT64_MAX >> address.bits);
	return (int64) (bits >> 1 |
					(address.family == PGSQL_AF_INET ? SIGN_BIT : 0));
}

static pg_attribute_always_inline int64
key_of(ZmEncoding encoding, const char *stored)
{
	ZmDecimal decimal;

	switch (encoding)
	{
		case ZM_ENCODING_UINT8:
			return *(const uint8 *) stored;
		case ZM_ENCODING_INT16:
		case ZM_ENCODING_INT32:
		case ZM_ENCODING_INT64:
			return zm_key_of_integer(encoding, stored);
		case ZM_ENCODING_UINT32:
			return *(const uint32 *) stored;
		case ZM_ENCODING_UINT64:
			return (int64) (*(const uint64 *) stored ^ SIGN_BIT);
		case ZM_ENCODING_FLOAT4:
			return zm_key_of_double(*(const float4 *) stored);
		case ZM_ENCODING_FLOAT8:
			return zm_key_of_double(*(const float8 *) stored);
		case ZM_ENCODING_NUMERIC:
			decimal = zm_decimal_of(stored);
			return zm_decimal_key(&decimal);
		case ZM_ENCODING_INTERVAL:
			return key_of_interval((const Interval *) stored);
		case ZM_ENCODING_UUID:
			return (int64) (pg_ntoh64(zm_load64(stored)) ^ SIGN_BIT);
		case ZM_ENCODING_INET:
			return key_of_inet(stored);
		default:
			elog(ERROR, "encoding %d has no integer key", (int) encoding);
	}
	pg_unreachable();
}

static pg_attribute_always_inline void
keys_of(ZmEncoding encoding, const char **stored, int n, int64 *keys)
{
	for (int i = 0; i < n; i++)
		keys[i] = key_of(encoding, stored[i]);
}

/* The keys of n values, none NULL, given as they are stored in tuples */
void
zm_keys_of(ZmEncoding encoding, const char **stored, int n, int64 *keys)
{
	/* Give each common encoding a loop of its own. */
	switch (encoding)
	{
		case ZM_ENCODING_INT16:
			keys_of(ZM_ENCODING_INT16, stored, n, keys);
			break;
		case ZM_ENCODING_INT32:
			keys_of(ZM_ENCODING_INT32, stored, n, keys);
			break;
		case ZM_ENCODING_INT64:
			keys_of(ZM_ENCODING_INT64, stored, n, keys);
			break;
		case ZM_ENCODING_FLOAT8:
			keys_of(ZM_ENCODING_FLOAT8, stored, n, keys);
			break;
		case ZM_ENCODING_NUMERIC:
			keys_of(ZM_ENCODING_NUMERIC, stored, n, keys);
			break;
		default:
			keys_of(encoding, stored, n, keys);
	}
}

static int64
key_of_datum(ZmEncoding encoding, Datum datum)
{
	switch (encoding)
	{
		case ZM_ENCODING_UINT8:
			return DatumGetUInt8(datum);
		case ZM_ENCODING_INT16:
			return DatumGetInt16(datum);
		case ZM_ENCODING_INT32:
			return DatumGetInt32(datum);
		case ZM_ENCODING_INT64:
			return DatumGetInt64(datum);
		case ZM_ENCODING_UINT32:
			return DatumGetUInt32(datum);
		case ZM_ENCODING_UINT64:
			return (int64) (DatumGetUInt64(datum) ^ SIGN_BIT);
		case ZM_ENCODING_FLOAT4:
			return zm_key_of_double(DatumGetFloat4(datum));
		case ZM_ENCODING_FLOAT8:
			return zm_key_of_double(DatumGetFloat8(datum));
		default:
			return key_of(encoding, DatumGetPointer(datum));
	}
}

/* A string result points into the datum, or into a detoasted copy. */
ZmValue
zm_value_of_datum(ZmEncoding encoding, Datum datum)
{
	ZmValue value = {0};

	if (zm_encoding_is_string(encoding))
		value.string = zm_string_of(encoding, DatumGetPointer(datum));
	else
		value.key = key_of_datum(encoding, datum);
	return value;
}

bool
zm_encoding_is_varlena(ZmEncoding encoding)
{
	return encoding == ZM_ENCODING_NUMERIC || encoding == ZM_ENCODING_INET ||
		   encoding == ZM_ENCODING_TEXT || encoding == ZM_ENCODING_BPCHAR;
}

/* Are all values with this key equal? */
bool
zm_key_is_exact(ZmEncoding encoding, int64 key)
{
	switch (encoding)
	{
		case ZM_ENCODING_NUMERIC:
			return (key & 1) == 0;
		case ZM_ENCODING_INTERVAL:
			return key != PG_INT64_MIN && key != PG_INT64_MAX;
		case ZM_ENCODING_UUID:
		case ZM_ENCODING_INET:
			return false;
		default:
			return true;
	}
}

static Datum
interval_of_key(int64 key)
{
	Interval *interval = palloc0(sizeof(Interval));

	interval->day = (int32) (key / USECS_PER_DAY);
	interval->time = key % USECS_PER_DAY;
	return IntervalPGetDatum(interval);
}

static Datum
uuid_of_key(int64 key, bool round_up)
{
	pg_uuid_t *uuid = palloc(sizeof(pg_uuid_t));
	uint64 bits = pg_hton64((uint64) key ^ SIGN_BIT);

	memset(uuid->data, round_up ? 0xFF : 0, UUID_LEN);
	memcpy(uuid->data, &bits, sizeof(bits));
	return UUIDPGetDatum(uuid);
}

static Datum
inet_of_key(int64 key, bool round_up)
{
	inet *address = palloc0(sizeof(inet));
	uint64 bits = pg_hton64((uint64) key << 1 | round_up);

	ip_family(address) = key < 0 ? PGSQL_AF_INET : PGSQL_AF_INET6;
	ip_bits(address) = ip_maxbits(address);
	memset(ip_addr(address), round_up ? 0xFF : 0, ip_addrsize(address));
	memcpy(ip_addr(address), &bits, sizeof(bits));
	SET_INET_VARSIZE(address);
	return InetPGetDatum(address);
}

/* The value with this key; for an inexact key, one from the low or high end */
Datum
zm_datum_of_key(ZmEncoding encoding, int64 key, bool round_up)
{
	switch (encoding)
	{
		case ZM_ENCODING_UINT8:
			return CharGetDatum((char) key);
		case ZM_ENCODING_INT16:
			return Int16GetDatum((int16) key);
		case ZM_ENCODING_INT32:
			return Int32GetDatum((int32) key);
		case ZM_ENCODING_INT64:
			return Int64GetDatum(key);
		case ZM_ENCODING_UINT32:
			return UInt32GetDatum((uint32) key);
		case ZM_ENCODING_UINT64:
			return UInt64GetDatum((uint64) key ^ SIGN_BIT);
		case ZM_ENCODING_FLOAT4:
			return Float4GetDatum((float4) zm_double_of_key(key));
		case ZM_ENCODING_FLOAT8:
			return Float8GetDatum(zm_double_of_key(key));
		case ZM_ENCODING_NUMERIC:
			return zm_decimal_of_key(key, round_up);
		case ZM_ENCODING_INTERVAL:
			return interval_of_key(key);
		case ZM_ENCODING_UUID:
			return uuid_of_key(key, round_up);
		case ZM_ENCODING_INET:
			return inet_of_key(key, round_up);
		default:
			elog(ERROR, "encoding %d has no integer key", (int) encoding);
	}
	pg_unreachable();
}
