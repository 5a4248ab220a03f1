//go:build unix

package apps

// WordPressThemes is the blog with a second theme installed.
var WordPressThemes = declare(WordPress.inVersion("wordpress-themes", append([]string{"deb:wordpress-theme-twentytwentythree=6.1.*"}, WordPress.Needs...)...))

const (
	openBlog    = `await page.goto(input);`
	openPost    = `await page.goto(input + "/?p=101");`
	openedPost  = `; return page.url().split("p=")[1]`
	newestPosts = " FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish' ORDER BY post_date DESC "
)

func publishedField(field, id string) string {
	return "SELECT " + field + " FROM wp_posts WHERE post_status = 'publish' AND ID = " + id
}

func postRows(rows, fields string) string {
	return `return (await page.extract("` + rows + `", {` + fields + `})).map(Object.values)`
}

// A classic theme gives way to one of blocks. Two posts come before the first, one goes, and one has a new date and category.
var _ = declarePair(Pair{
	Old: WordPressThemes.thenSeeded(sql + ` blog -e "DELETE FROM wp_posts WHERE ID = 1; UPDATE wp_comments SET comment_approved = 1 WHERE comment_author <> 'Reader 0'"`),
	New: WordPressThemes.thenSeeded(`URL=http://127.0.0.1 php later.php`),
	Cases: []Case{
		{Name: "the first post", Script: openBlog + `await page.locator(".entry-title a").first().click()` + openedPost, Question: "SELECT ID" + newestPosts + "LIMIT 1"},
		{Name: "the third title", Script: openBlog + `return page.textContent("article:nth-of-type(3) h2")`, Question: "SELECT post_title" + newestPosts + "LIMIT 2, 1"},
		{Name: "the last post", Script: openBlog + `await page.locator("article h2 a").last().click()` + openedPost, Question: "SELECT ID" + newestPosts + "LIMIT 9, 1"},
		{Name: "the second post by XPath", Script: openBlog + `await page.click("(//article//h2/a)[2]")` + openedPost, Question: "SELECT ID" + newestPosts + "LIMIT 1, 1"},
		{
			Name:     "the first date",
			Script:   openBlog + `return page.locator("time.entry-date").first().textContent()`,
			Question: "SELECT DATE_FORMAT(post_date, '%M %e, %Y')" + newestPosts + "LIMIT 1",
		},
		{Name: "a named post", Script: openBlog + `await page.click("article:has-text('Choosing a mallet') h2 a")` + openedPost, Question: publishedField("ID", "104")},
		{Name: "a post by its id", Script: openBlog + `return page.textContent("#post-102 .entry-content p")`, Question: publishedField("'Keep the chisel dry and sharp.'", "102")},
		{
			Name:     "a named post's date",
			Script:   openBlog + `return page.locator("article", {hasText: "Choosing a clamp"}).locator("time").textContent()`,
			Question: publishedField("DATE_FORMAT(post_date, '%M %e, %Y')", "105"),
		},
		{Name: "a named post that has gone", Script: openBlog + `await page.click("article:has-text('Choosing a plane') h2 a")` + openedPost, Question: publishedField("ID", "103")},
		{Name: "a post by its id, which has gone", Script: openBlog + `return page.textContent("#post-103 h2")`, Question: publishedField("post_title", "103")},
		{Name: "the date of a post that has gone", Script: openBlog + `return page.textContent("#post-103 time")`, Question: publishedField("DATE_FORMAT(post_date, '%M %e, %Y')", "103")},
		{
			Name:     "titles and dates",
			Script:   openBlog + postRows("article.post", `title: ".entry-title", date: "time.entry-date"`),
			Question: "SELECT post_title, DATE_FORMAT(post_date, '%M %e, %Y')" + newestPosts + "LIMIT 10",
		},
		{
			Name:     "links",
			Script:   openBlog + postRows("h2.entry-title a", `title: {}, link: "@href"`) + `.map(([title, link]) => [title, link?.split("p=")[1]])`,
			Question: "SELECT post_title, ID" + newestPosts + "LIMIT 10",
		},
		{
			Name:     "the results of a search",
			Script:   `await page.goto(input + "/?s=saw");` + postRows("article.post", `title: ".entry-title"`) + `.sort()`,
			Question: "SELECT post_title FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish' AND post_title LIKE '%saw%' ORDER BY 1",
		},
		{
			Name:     "a search that now finds nothing",
			Script:   `await page.goto(input + "/?s=gouge");` + postRows("article.post", `title: ".entry-title"`) + `.sort()`,
			Question: "SELECT post_title FROM wp_posts WHERE post_type = 'post' AND post_status = 'publish' AND post_title LIKE '%gouge%' ORDER BY 1",
		},
		{
			Name:     "the comments",
			Script:   openPost + postRows("li.comment", `author: "b.fn", text: ".comment-content"`),
			Question: "SELECT comment_author, comment_content FROM wp_comments WHERE comment_post_ID = 101 AND comment_approved = 1 ORDER BY comment_ID",
		},
		{Name: "older posts", Script: openBlog + `await page.click("a.next.page-numbers"); return page.url().match(/page\w*=(\d)/)?.[1]`, Question: "SELECT 2"},
		{Name: "a post's title", Script: openPost + `return page.textContent("h1.entry-title")`, Question: publishedField("post_title", "101")},
		{Name: "a post's author", Script: openPost + `return page.textContent(".byline a")`, Question: "SELECT display_name FROM wp_users WHERE ID = 1"},
		{
			Name:     "a post's new category",
			Script:   `await page.goto(input + "/?p=106"); return page.textContent(".cat-links a")`,
			Question: "SELECT name FROM wp_terms JOIN wp_term_relationships ON term_taxonomy_id = term_id WHERE object_id = 106",
		},
		{Name: "the site's title", Script: openBlog + `return page.textContent("#masthead .site-title")`, Question: "SELECT option_value FROM wp_options WHERE option_name = 'blogname'"},
		{
			Name:     "a comment",
			Script:   `await page.goto(input + "/?p=102"); await page.fill(".comments-area textarea", "Well said"); await page.click(".comments-area input.submit")`,
			Question: "SELECT 102", Effect: "SELECT comment_post_ID FROM wp_comments WHERE comment_content = 'Well said'",
		},
	},
})
