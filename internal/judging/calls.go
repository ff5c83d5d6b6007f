package judging

// MaxCriteria is the most criteria that a judge is asked about in one call.
const MaxCriteria = 25

// Calls returns how many calls grade n criteria if no vote is split, and how
// many votes each criterion gets. Several are asked about in both orders.
func Calls(n int) (calls, votes int) {
	votes = min(n, 2)
	return votes * ((n + MaxCriteria - 1) / MaxCriteria), votes
}
