"""A survey as a report, a workbook, a table and a drawing. They show it, and decide nothing."""
