// SPDX-License-Identifier: GPL-2.0
/* Run SQLite on a database in memory. Debian's sqlite3 is stripped; its static library is not. */
#include <err.h>
#include <sqlite3.h>

static const char STATEMENTS[] =
	"CREATE TABLE item(id INTEGER PRIMARY KEY, category INTEGER, name TEXT);\n"
	"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)\n"
	"  INSERT INTO item SELECT i, i * 7919 % 101, printf('%x', i * 2654435761) FROM n;\n"
	"CREATE INDEX item_name ON item(name);\n"
	"SELECT category, count(*), max(name) FROM item GROUP BY category;\n"
	"SELECT count(*) FROM item a JOIN item b ON a.name = b.name WHERE a.name LIKE '%a%';\n"
	"UPDATE item SET name = upper(name) WHERE category < 30;\n";

int main(void)
{
	sqlite3 *database;

	if (sqlite3_open(":memory:", &database) ||
	    sqlite3_exec(database, STATEMENTS, nullptr, nullptr, nullptr))
		errx(1, "%s", sqlite3_errmsg(database));
	return sqlite3_close(database);
}
