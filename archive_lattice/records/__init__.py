"""The archive's own records: reading a spreadsheet, matching its rows to images, and their scale."""
