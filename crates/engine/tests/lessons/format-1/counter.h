extern int total;
void add(int amount);
