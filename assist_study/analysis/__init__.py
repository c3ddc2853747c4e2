"""The paper's questions about a table: our answers, and the paper's own model beside them."""
