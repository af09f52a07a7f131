"""Have the model at the user's endpoint do a task, and store what it finds as a proposal."""
